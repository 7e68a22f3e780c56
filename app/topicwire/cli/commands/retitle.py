"""`topicwire retitle`."""

from typing import Annotated

from typer import Argument, Option

from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.messages import BAD_USAGE, fail, say


@calls_service
def retitle(
    target: Target,
    id: Annotated[str, Argument(help="A topic's id.")],
    title: Annotated[str | None, Argument(help="Its label and headline from now on.")] = None,
    storyline: Annotated[bool, Option("--storyline", help="The id is a storyline's.")] = False,
    undo: Annotated[bool, Option("--undo", help="Go back to the words of its documents.")] = False,
) -> None:
    """Give a topic or a storyline a title of your own."""
    if undo == (title is not None):
        fail("give either a title or --undo", BAD_USAGE)
    with target.connect() as client:
        changed = client.retitle_storyline(id, title) if storyline else client.retitle(id, title)
    say(f"{changed.id}: {changed.headline}")
