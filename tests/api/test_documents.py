import json
from dataclasses import fields
from urllib.parse import quote

import pytest
from pydantic import TypeAdapter

from tests.support.wire import all_items, invented_records
from topicwire.domain.stored_document import StoredDocument

FERRY = {"id": "a", "title": "Ferry runs aground off Skarvik", "published_at": "2026-03-02T08:15:00Z"}


def created(client, stream):
    return all_items(client, f"{stream}/events", types="topic.created")


def test_a_first_document_starts_a_topic_and_is_announced_without_its_text(client, stream):
    posted = client.post(f"{stream}/documents", json=FERRY | {"text": "Tugs are coming.", "metadata": {"k": [1]}})
    assert posted.status_code == 201
    assert posted.json()["is_new"]
    (event,) = created(client, stream)
    assert event["data"]["topic_id"] == posted.json()["topic_id"]
    absent = dict.fromkeys(("source", "url", "language", "feed_id"))
    added = {"detected_language": "en", "counted_at": FERRY["published_at"]}
    assert event["data"]["document"] == FERRY | absent | added | {"metadata": {"k": [1]}}


def test_a_document_is_read_back_with_its_assignment(client, stream):
    assignment = client.post(f"{stream}/documents", json=FERRY).json()
    assert assignment.pop("outcome") == "created"
    stored = client.get(f"{stream}/documents/a").json()
    assert stored.items() >= (FERRY | assignment | {"current_topic_id": assignment["topic_id"]}).items()
    assert stored.keys() == {field.name for field in fields(StoredDocument)}
    TypeAdapter(StoredDocument).validate_python(stored)
    assert client.get(f"{stream}/documents/b").status_code == 404


def test_the_same_fields_again_get_the_first_answer(client, stream):
    first = client.post(f"{stream}/documents", json=FERRY)
    again = client.post(f"{stream}/documents", json=FERRY | {"text": "", "published_at": "2026-03-02T09:15:00+01:00"})
    assert (again.status_code, again.json()) == (200, first.json() | {"outcome": "unchanged"})
    assert client.get(f"{stream}/documents/a").json()["published_at"] == FERRY["published_at"]
    assert len(created(client, stream)) == 1


def test_an_edit_is_stored_and_keeps_its_topic(client, stream):
    first = client.post(f"{stream}/documents", json=FERRY)
    received_at = client.get(f"{stream}/documents/a").json()["received_at"]
    edited = client.post(f"{stream}/documents", json=FERRY | {"title": "Skarvik ferry is refloated"})
    assert (edited.status_code, edited.json()) == (200, first.json() | {"outcome": "updated"})
    stored = client.get(f"{stream}/documents/a").json()
    assert (stored["title"], stored["received_at"]) == ("Skarvik ferry is refloated", received_at)
    assert len(created(client, stream)) == 1


def test_a_document_without_words_gets_a_topic_once_it_has_some(client, stream):
    empty = client.post(f"{stream}/documents", json={"id": "a", "title": "?! 🎉"}).json()
    assert empty["topic_id"] is None
    assert empty["warnings"]
    assert client.get(f"{stream}/documents/a").json()["current_topic_id"] is None
    assert created(client, stream) == []
    mended = client.post(f"{stream}/documents", json=FERRY)
    assert (mended.status_code, mended.json()["is_new"]) == (200, True)
    assert client.get(stream).json()["document_count"] == 1


@pytest.mark.parametrize("id", ["https://example.org/a//b?c=1#d", "batch", "a\0b", "{x} é/", 42, "x" * 2048])
def test_any_id_can_be_read_back(client, stream, id):
    assert client.post(f"{stream}/documents", json=FERRY | {"id": id}).status_code == 201
    assert client.get(f"{stream}/documents", params={"id": id}).json()["id"] == str(id)
    assert client.get(f"{stream}/documents/{quote(str(id), safe='')}").json()["id"] == str(id)


def test_match_answers_as_a_post_would_and_stores_nothing(client, stream):
    *earlier, last = invented_records(20)
    assert client.post(f"{stream}/match", json=last).json()["is_new"]
    assert client.get(stream).status_code == 404
    client.post(f"{stream}/documents/batch", json=earlier)
    match = client.post(f"{stream}/match", json=last).json()
    assert client.get(stream).json()["document_count"] == 19
    assert match["words"]
    assert match["novelty"] == client.post(f"{stream}/documents", json=last).json()["novelty"]


@pytest.mark.parametrize("form", ["[{},\n{}]", "{}\r\n\r\n{}\n", "\ufeff [ {} , {} ]\n"])
def test_a_batch_goes_in_time_order_and_answers_in_request_order(client, stream, form):
    later = FERRY | {"id": 'b"],\\', "published_at": "2026-03-02T09:00:00Z"}
    body = form.format(json.dumps(later), json.dumps(FERRY))
    items = client.post(f"{stream}/documents/batch", content=body).json()["items"]
    assert [(item["id"], item["is_new"]) for item in items] == [(later["id"], False), ("a", True)]


def test_an_id_twice_in_a_batch_is_one_document(client, stream):
    first, second = client.post(f"{stream}/documents/batch", json=[FERRY, FERRY]).json()["items"]
    assert first | {"outcome": "unchanged"} == second
    assert client.get(stream).json()["document_count"] == len(created(client, stream)) == 1


def test_a_dropped_field_is_named_and_metadata_comes_back_from_a_search(client, stream):
    kept = {"headline": "Ferry aground", "author": "Ann", "metadata": {"desk": ["sea"]}, "tags": []}
    assert client.post(f"{stream}/documents", json=kept).json()["warnings"] == []
    (answer,) = client.post(f"{stream}/documents/batch", json=[kept | {"desk": "sea", "rank": 0}]).json()["items"]
    detail = "Not stored: 'desk', 'rank'. To keep a field, put it in metadata."
    assert answer["warnings"] == [{"code": "dropped_fields", "detail": detail}]
    (found,) = client.get(f"{stream}/search", params={"q": "ferry"}).json()["items"]
    assert found["metadata"] == {"desk": ["sea"]}
