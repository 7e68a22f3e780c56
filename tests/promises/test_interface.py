"""The first promise: a program that follows a release's docs keeps working, unless the changelog gives the step."""

import json
import re
from pathlib import Path

import pytest

from tests.promises.allowed_breaks import ALLOWED_BREAKS
from tests.promises.breaks import breaks
from tests.promises.interface import describe, present_interface
from tests.promises.records import PRESENT, RELEASES

TEXT, NULL = {"type": "string"}, {"type": "null"}


def test_this_version_is_recorded():
    assert PRESENT in RELEASES, "run `make promises`"


def breaks_since(release):
    interface = json.loads(json.dumps(present_interface()))
    return [
        line
        for name, now in interface.items()
        for line in breaks(json.loads((release / f"{name}.json").read_text()), now)
    ]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_nothing_that_a_release_offered_is_gone_or_changed(release):
    allowed = ALLOWED_BREAKS.values()
    assert [line for line in breaks_since(release) if not any(re.search(pattern, line) for pattern in allowed)] == []


def test_each_allowed_break_is_real_and_has_its_step_in_the_changelog():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    steps = " ".join(re.findall(r"^### You must do$(.*?)(?=^#|\Z)", changelog, re.DOTALL | re.MULTILINE))
    lines = [line for release in RELEASES for line in breaks_since(release)]
    for phrase, pattern in ALLOWED_BREAKS.items():
        assert phrase in steps
        assert any(re.search(pattern, line) for line in lines), phrase


def body(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def api(side, schema):
    operation = {side: {"schema": {"$ref": "#/components/schemas/Body"}}}
    return {"paths": {"/documents": {"post": operation}}, "components": {"schemas": {"Body": schema}}}


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        (body(title=TEXT), body(title=TEXT | {"description": "Reworded"}, text=TEXT), ""),
        (body(title=TEXT), body(headline=TEXT), "requestBody responses"),
        (body(title=TEXT), body(title={"type": "integer"}), "requestBody responses"),
        (body(title=TEXT), body(["title"], title=TEXT), "requestBody"),
        (body(["title"], title=TEXT), body(title=TEXT), "responses"),
        (TEXT, {"anyOf": [TEXT, NULL]}, "responses"),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}, ""),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, "requestBody responses"),
        ({"default": 7}, {"default": 8}, "requestBody responses"),
        ({"maximum": 5}, {"maximum": 9}, "responses"),
        ({"maximum": 5}, {"maximum": 4}, "requestBody responses"),
        (TEXT, TEXT | {"maxLength": 9}, "requestBody"),
    ],
)
def test_changes_to_a_body_are_told_from_additions(old, new, broken):
    assert [side for side in ("requestBody", "responses") if breaks(api(side, old), api(side, new))] == broken.split()


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        (lambda document, limit=5, since=None: 0, False),
        (lambda document=None, limit=5: 0, False),
        (lambda document, since=None, limit=5: 0, True),
        (lambda document, *, limit=5: 0, True),
        (lambda document, limit=6: 0, True),
        (lambda record, limit=5: 0, True),
        (lambda document, limit=5, *, since: 0, True),
    ],
)
def test_changes_to_a_signature_are_told_from_additions(new, is_broken):
    assert bool(breaks(describe(lambda document, limit=5: 0), describe(new))) == is_broken
