"""The first promise: a program that follows a release's docs keeps working, unless the changelog gives the step."""

import re
from pathlib import Path

import pytest

from tests.promises.allowed_breaks import ALLOWED_BREAKS
from tests.promises.breaks import breaks
from tests.promises.interface import describe, present_interface
from tests.promises.outline import outline_of_api, read, write
from tests.promises.records import PRESENT, RELEASES

TEXT, NULL = {"type": "string"}, {"type": "null"}


def test_this_version_is_recorded():
    assert PRESENT in RELEASES, "run `make promises`"


@pytest.fixture(scope="module")
def present():
    return write(present_interface())


def breaks_since(release, text):
    return breaks(read((release / "interface.txt").read_text()), read(text))


def unannounced(lines):
    return [line for line in lines if not any(re.search(pattern, line) for pattern in ALLOWED_BREAKS.values())]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_nothing_that_a_release_offered_is_gone_or_changed(release, present):
    assert unannounced(breaks_since(release, present)) == []


def test_the_text_loses_nothing(present):
    assert read(present) == present_interface()


@pytest.mark.parametrize(
    ("line", "old", "new", "told"),
    [
        ("route GET /v1/streams/{stream}/topics:", "/topics", "/stories", "/topics is gone"),
        ("route GET /v1/streams/{stream}/topics:", "?sort", "?order", "?sort is gone"),
        ("route GET /v1/streams/{stream}/topics:", "?q", "?q!", "?q is now required"),
        ("route GET /v1/streams/{stream}/topics:", "maximum=1000", "maximum=500", "?limit has a tighter maximum"),
        ("route GET /healthz:", "; 200", "; (key)!; 200", "(key) is a new demand"),
        ("schema Topic:", "label! string", "label! string|null", "label may now be null"),
        ("schema Document:", "title string", "title integer", "title lost string"),
        ("schema Event:", '"topic.created"|', "", 'type lost "topic.created"'),
        ("command detect:", "--threshold", "--bar", "--threshold is gone"),
        ("python topicwire.Detector.assign():", "at=1", "at=2", "document had at=1 and has 2"),
        ("python topicwire.Topic:", " headline;", "", "headline is gone"),
        ("setting TOPICWIRE_PORT:", "PORT", "DOOR", "TOPICWIRE_PORT is gone"),
        ("error not_found", "not_found", "missing", "not_found is gone"),
    ],
)
def test_a_change_to_the_real_interface_is_told(present, line, old, new, told):
    changed = "\n".join(one.replace(old, new) if one.startswith(line) else one for one in present.splitlines())
    for release in RELEASES:
        assert any(one.endswith(told) for one in unannounced(breaks_since(release, changed))), release.name


def test_each_allowed_break_is_real_and_has_its_step_in_the_changelog(present):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    steps = " ".join(re.findall(r"^### You must do$(.*?)(?=^#|\Z)", changelog, re.DOTALL | re.MULTILINE))
    lines = [line for release in RELEASES for line in breaks_since(release, present)]
    for phrase, pattern in ALLOWED_BREAKS.items():
        assert phrase in steps
        assert any(re.search(pattern, line) for line in lines), phrase


def body(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def api(side, schema, name):
    content = {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}
    operation = {"operationId": "post", "responses": {}, side: {"200": content} if side == "responses" else content}
    document = {"paths": {"/documents": {"post": operation}}, "components": {"schemas": {name: schema}}}
    return read(write(outline_of_api(document)))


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
        ({"items": TEXT}, {"items": TEXT | {"maxLength": 9}}, "requestBody"),
        ({"items": TEXT}, TEXT, "requestBody responses"),
        (body(), body() | {"additionalProperties": False}, "requestBody"),
        (body() | {"additionalProperties": False}, body(), ""),
    ],
)
def test_changes_to_a_body_are_told_from_additions(old, new, broken):
    sides = [side for side in ("requestBody", "responses") if breaks(api(side, old, "Body"), api(side, new, "Renamed"))]
    assert sides == broken.split()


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
    assert bool(breaks(describe("f", lambda document, limit=5: 0), describe("f", new))) == is_broken
