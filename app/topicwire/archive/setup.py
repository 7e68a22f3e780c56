"""The database's copy of what Redis needs to go on: see `store/setup.py`."""

from collections.abc import Mapping, Sequence
from time import time

from sqlalchemy import Connection, delete, insert, select

from topicwire.archive.database import note_erasure
from topicwire.archive.tables import SETUP
from topicwire.archive.view import View
from topicwire.domain.feed import is_in_folder
from topicwire.store.redis.records import unpack_fields
from topicwire.store.setup import Entry

_KEYS = {"stream_id": 0, "part": "keys"}


def save_entries(view: View, entries: Sequence[Entry]) -> None:
    """Two processes may save the same entry in either order, so the later version wins."""
    view.run_each(
        "INSERT INTO topicwire_setup VALUES (:stream, :part, :name, :version, :value) "
        "ON CONFLICT (stream_id, part, name) DO UPDATE SET version = excluded.version, value = excluded.value "
        "WHERE excluded.version > topicwire_setup.version",
        (entry._asdict() for entry in entries),
    )
    deleted = [entry for entry in entries if entry.value is None]
    view.run_each(
        "DELETE FROM topicwire_alerts WHERE stream_id = :stream AND watch_id = :id",
        ({"id": entry.name} for entry in deleted if entry.part == "watches"),
    )
    if any(entry.part in ("watches", "feeds", "webhooks", "schedules") for entry in deleted):
        note_erasure(view.connection, time())


def read_entries(view: View) -> list[Entry]:
    sql = "SELECT part, name, version, value FROM topicwire_setup WHERE stream_id = :stream AND value IS NOT NULL"
    return [Entry(*row) for row in view.rows(sql)]


def feeds_in_folder(view: View, folder: str) -> list[str]:
    sql = "SELECT name, value FROM topicwire_setup WHERE stream_id = :stream AND part = 'feeds' AND value IS NOT NULL"
    return [id for id, record in view.rows(sql) if is_in_folder(unpack_fields(record).get("folder"), folder)]


def save_keys(connection: Connection, keys: Mapping[str, bytes]) -> None:
    connection.execute(delete(SETUP).filter_by(**_KEYS))
    if keys:
        connection.execute(insert(SETUP), [_KEYS | {"name": id, "version": 0, "value": keys[id]} for id in keys])


def read_keys(connection: Connection) -> dict[str, bytes]:
    return {row[0]: row[1] for row in connection.execute(select(SETUP.c.name, SETUP.c.value).filter_by(**_KEYS))}
