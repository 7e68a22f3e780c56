"""The `topicwire` command. Commands import what is slow to load only once they run."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from topicwire.cli import commands
from topicwire.cli.garbage import collect_seldom

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _module in iter_modules(commands.__path__):
    _command = getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_module.name)
    else:
        app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"topicwire {version('topicwire')}")
        raise typer.Exit


@app.callback()
def _topicwire(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find stories in a stream of news."""


def main() -> None:
    collect_seldom()
    app(prog_name="topicwire")
