"""The library's examples run as they are written, and those for a shell name only what exists."""

import re
import shlex
from urllib.parse import parse_qs, urlsplit

import pytest
from typer.main import get_command

from tests.support.manual import PAGES, ROOT, examples
from topicwire.api.app import create_app
from topicwire.cli.main import app
from topicwire.service.config import ServerConfig
from topicwire.service.service import Service


def calls_of(program):
    """The arguments of each call, up to a pipe, a redirection or a comment."""
    consoles = "".join(example for page in PAGES for example in examples(page, "console"))
    lines = re.findall(rf"^\$ (?:.*\| )?{program} (.*)", consoles, re.MULTILINE)
    assert lines
    return [re.split(r" (?:[>#&]|\| (?!jq))", line)[0] for line in lines]


@pytest.fixture(scope="module")
def paths():
    return create_app(Service(ServerConfig(redis_url="unix:///never-opened"))).openapi()["paths"]


@pytest.mark.parametrize("call", calls_of("topicwire"))
def test_a_command_and_its_options_exist(call):
    command, words = get_command(app), shlex.split(call)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= options


@pytest.mark.parametrize("call", calls_of("curl"))
def test_a_route_and_its_parameters_exist(call, paths):
    words = shlex.split(call)
    url = urlsplit("//" + next(word for word in words if word.startswith("localhost")))
    method = words[words.index("-X") + 1].lower() if "-X" in words else "post" if "-d" in words else "get"
    operation = next(
        operations[method]
        for path, operations in paths.items()
        if method in operations and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), url.path)
    )
    assert parse_qs(url.query).keys() <= {parameter["name"] for parameter in operation["parameters"]}


def test_the_librarys_example_runs(capsys):
    names = {}
    exec(*examples(ROOT / "docs/library.md", "python"), names)
    assert "topic.created" in capsys.readouterr().out
    assert names["detector"].topic(names["answer"].topic_id).headline == "Ferry runs aground off Skarvik"
