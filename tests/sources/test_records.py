import json
from contextlib import suppress
from zoneinfo import ZoneInfo

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire.sources.errors import InvalidDocument
from topicwire.sources.formats.json_text import parse_json
from topicwire.sources.records import parse_document

OSLO = ZoneInfo("Europe/Oslo")


def parse(**fields):
    return parse_document(parse_json(json.dumps({"title": "Ferry"} | fields).encode()), OSLO)


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("field", "given", "kept"),
    [
        ("id", 17, "17"),
        ("id", 0, "0"),
        ("id", 17.0, "17"),
        ("id", "https://example.org/a?b#c", "https://example.org/a?b#c"),
        ("text", None, ""),
        ("text", float("nan"), ""),
        ("text", "a\0b", "a\0b"),
        ("text", "cut \ud83d", "cut \ufffd"),
        ("source", " ", None),
        ("published_at", "", None),
        ("metadata", {"\udc00": ["\ud83d", "🎉", 1]}, {"\ufffd": ["\ufffd", "🎉", 1]}),
        ("metadata", nested(32), nested(32)),
    ],
)
def test_what_is_kept(field, given, kept):
    assert getattr(parse(**{field: given}), field) == kept


@pytest.mark.parametrize(
    ("field", "given", "cause"),
    [
        ("id", True, "not a boolean"),
        ("id", 1.5, "write it as a string"),
        ("id", 1e21, "write it as a string"),
        ("id", "\ud83d", "lone surrogate"),
        ("id", "x" * 2049, "at most 2048"),
        ("title", ["Ferry"], "not an array"),
        ("title", " ", "needs a title or a text"),
        ("id", "1.23457E+17", "a spreadsheet has rounded"),
        ("guid", "x" * 2049, "at most 2048"),
        ("published_at", "02/03/2026", "--day-first"),
        ("pubDate", "soon", "not a date"),
        ("published_at", True, "not a boolean"),
        ("metadata", nested(33), "more than 32 deep"),
    ],
)
def test_what_is_refused(field, given, cause):
    with pytest.raises(InvalidDocument, match=cause) as refusal:
        parse(**{field: given})
    assert refusal.value.field == field


@pytest.mark.parametrize(
    "names",
    [
        "guid headline body date link source",
        "ID Title Description pubDate URL Source",
        "GUID HEADLINE summary publishedAt Link SOURCE",
        "Id title content Timestamp url publisher",
    ],
)
def test_common_field_names(names):
    values = ["a", "Ferry", "Aground.", "2026-03-02", "https://a.example", {"id": None, "name": "Courier"}]
    document = parse_document(dict(zip(names.split(), values, strict=True)), OSLO)
    assert document == parse(id="a", text="Aground.", published_at="2026-03-02", url=values[4], source="Courier")


def test_the_fullest_text_wins_unless_it_is_blank():
    assert parse(summary="Short", content="Long… [+120 chars]", text=" ").text == "Long…"
    assert parse(summary="Short", content=None).text == "Short"


def test_a_named_field_replaces_the_usual_ones_and_may_be_nested():
    record = {"title": "Dr", "text": "Aground.", "Fields": {"Head Line": "Ferry"}}
    document = parse_document(record, OSLO, fields={"title": "fields.headline"})
    assert (document.title, document.text) == ("Ferry", "Aground.")


@pytest.mark.parametrize(("written", "year"), [("0001-01-01T00:00+14:00", 1), ("9999-12-31T23:59:59-12:00", 9999)])
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak"])
def test_the_ends_of_the_calendar_fit_every_zone(written, year, zone):
    assert parse(published_at=written).published_at.astimezone(ZoneInfo(zone)).year == year


def test_a_byte_order_mark_is_skipped():
    assert parse_json(b'\xef\xbb\xbf{"a": 1}') == {"a": 1}


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b'{"a": }', "character 7"), (b'"caf\xe9"', "not UTF-8"), (b"[" * 10**6, "too deeply"), (b"9" * 9999, "digits")],
    ids=["broken", "latin-1", "deep", "long number"],
)
def test_bad_json_names_its_cause(data, cause):
    with pytest.raises(InvalidDocument, match=cause):
        parse_json(data)


texts = st.text(st.characters() | st.sampled_from("\0\ud83d\udc00"), max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.datetimes().map(str),
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=4,
)
names = st.sampled_from(["id", "title", "text", "published_at", "source", "url", "language", "metadata"])


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(names, values, max_size=2))
def test_any_record_is_refused_or_can_be_stored(fields):
    with suppress(InvalidDocument):
        document = parse(**fields)
        assert parse_document(orjson.loads(orjson.dumps(vars(document))), OSLO).id == document.id
