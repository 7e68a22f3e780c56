"""A warehouse that follows the export's cursor ends with what the stream has."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.wire import invented_records, tangled_records


class Warehouse:
    def __init__(self, client, stream):
        self.client, self.stream, self.rows, self.cursor = client, stream, {}, None

    def load(self, most=None):
        """With `most`, the connection breaks after so many lines."""
        answer = self.client.get(f"{self.stream}/export", params={"after": self.cursor} if self.cursor else {})
        lines = list(map(json.loads, answer.raise_for_status().content.splitlines()))[:most]
        for line in lines:
            self.cursor = line["cursor"]
            self.rows[line["id_digest"]] = line
        return lines

    @property
    def documents(self):
        names = ("title", "current_topic_id", "current_storyline_id")
        return {row["id"]: [row[name] for name in names] for row in self.rows.values() if not row.get("erased")}


def assert_complete(warehouse):
    warehouse.load()
    (fresh := Warehouse(warehouse.client, warehouse.stream)).load()
    assert warehouse.documents == fresh.documents
    assert warehouse.load() == []


def test_exports_during_a_batch_miss_nothing(client, stream):
    client.post(f"{stream}/documents", json={"id": "first", "title": "Ferry runs aground"}).raise_for_status()
    warehouse = Warehouse(client, stream)
    with ThreadPoolExecutor() as threads:
        posting = threads.submit(client.post, f"{stream}/documents/batch", json=invented_records(1500, minutes_apart=1))
        while not posting.done():
            warehouse.load()
    assert_complete(warehouse)
    assert len(warehouse.documents) == 1501


@pytest.mark.parametrize("seed", range(2))
def test_updates_moves_and_erasures_reach_an_export_that_keeps_breaking(client, stream, seed):
    chance, records, warehouse = random.Random(seed), tangled_records(300, minutes_apart=20), Warehouse(client, stream)
    for start in range(0, 300, 50):
        client.post(f"{stream}/documents/batch", json=records[start : start + 50]).raise_for_status()
        warehouse.load(chance.randrange(1, 120))
        erased, updated = chance.sample(records[start : start + 50], 2)
        client.delete(f"{stream}/documents/{erased['id']}").raise_for_status()
        client.post(f"{stream}/documents", json=updated | {"title": f"{updated['title']} today"}).raise_for_status()
        one, other = (topic["id"] for topic in client.get(f"{stream}/topics?limit=2").json()["items"])
        client.post(f"{stream}/topics/{one}/merge", json={"topic_id": other}).raise_for_status()
    assert_complete(warehouse)
    assert len(warehouse.documents) == 294
    erased = next(row for row in warehouse.rows.values() if "erased" in row)
    assert "erased document" in client.post(f"{stream}/documents", json=erased).json()["detail"]
    assert all(row.keys() == {"erased", "id_digest", "cursor"} for row in warehouse.rows.values() if "erased" in row)


def test_a_cursor_of_a_stream_that_was_made_again_is_refused(client, stream):
    client.post(f"{stream}/documents", json={"title": "Ferry runs aground"}).raise_for_status()
    (warehouse := Warehouse(client, stream)).load()
    client.delete(stream).raise_for_status()
    client.post(f"{stream}/documents/batch", json=invented_records(3)).raise_for_status()
    refusals = [client.get(f"{stream}/export", params={"after": after}) for after in (warehouse.cursor, "yesterday")]
    assert [(one.status_code, one.json()["field"]) for one in refusals] == [(410, "after"), (422, "after")]


def test_a_warehouse_loses_erased_words_from_other_documents_labels(client, stream):
    def post(name, title):
        client.post(f"{stream}/documents", json={"id": name, "title": title}).raise_for_status()

    for name in ("Quill", "Oddbjorn", "Halvorsen", "Tindrum", "Ravnkilde"):
        post(name, f"{name} rescued as ferry Nordlys runs aground off Skarvik")
    (warehouse := Warehouse(client, stream)).load()
    for _ in range(2):  # The second time, a label that stands in for an erased one is erased too.
        others = (row for row in warehouse.rows.values() if "id" in row and row["id"] not in row["label"])
        name = next(others)["label"].split()[0]
        client.delete(f"{stream}/documents/{name}").raise_for_status()
        warehouse.load()
        assert name not in repr(warehouse.rows)
