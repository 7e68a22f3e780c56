"""Stores changesets. Many are stored with the same few statements, a kind of change at a time.

That gives what commit after commit would. A commit that updates or removes something has first read it here, so it is
always the first of those that are stored together.
"""

import math
from base64 import b64decode
from collections.abc import Iterable, Sequence
from time import time
from typing import Any

import orjson

from topicwire.archive.changeset import Changeset, Content, Summary
from topicwire.archive.database import note_erasure
from topicwire.archive.documents import positions_of
from topicwire.archive.streams import edit_stream
from topicwire.archive.tables import terms_name
from topicwire.archive.titles import put_titles
from topicwire.archive.view import View
from topicwire.domain.digests import digest, erased_id, id_digest

MOST_CORRECTIONS = 2000

_DOCUMENT = "stream_id = :stream AND position = :position"
_MOVING = "UPDATE topicwire_documents SET trail = trail || topic_id || ' ', topic_id = :topic_id, changed = :changed"
_COUNTING = (
    "SELECT count(*) FROM topicwire_topics WHERE stream_id = :stream AND id IN :ids AND status || '' <> 'merged'"
)
_COUNTS = ("heat", "first_seen", "last_seen", "documents", "sources")


def apply_changes(view: View, commits: Sequence[Changeset], **bookmark: object) -> None:
    """The stream's row must be locked."""
    own, positions = dict(bookmark), view.stream.positions
    for commit in commits:
        if commit.removed:
            positions = _remove_documents(view, commit, positions)
        if commit.clock:
            own["clock"], own["is_live"] = commit.clock
        if commit.reference_vectors is not None:
            own["reference_vectors"] = b64decode(commit.reference_vectors)
    own["positions"] = _put_documents(view, commits, positions)
    _move_documents(view, commits)
    own["topics"] = view.stream.topics + _put_topics(view, commits)
    _put_storylines(view, commits)
    put_titles(view, commits)
    _put_quotes(view, commits)
    _put_alerts(view, commits)
    for commit in commits:
        _put_corrections(view, commit)
    edit_stream(view, **own)


def _last(commits: Iterable[Changeset], part: str) -> dict[str, Any]:
    return {key: value for commit in commits for key, value in getattr(commit, part).items()}


def _remove_documents(view: View, commit: Changeset, last_position: int) -> int:
    """An erased document leaves a row with its digest, for exports and for a rebuild."""
    positions = positions_of(view, commit.removed)
    rows = [{"position": position} for position in positions.values()]
    _drop_terms(view, rows)
    view.run_each(f"DELETE FROM topicwire_contents WHERE {_DOCUMENT}", rows)
    view.run_each(f"DELETE FROM topicwire_documents WHERE {_DOCUMENT}", rows)
    digests = [{"digest": one} for one in commit.removed]
    view.run_each("DELETE FROM topicwire_alerts WHERE stream_id = :stream AND digest = :digest", digests)
    erased = [one for one, is_erasure in commit.removed.items() if is_erasure]
    view.run_each(
        "INSERT INTO topicwire_documents (stream_id, position, digest, changed, needs_index, is_rewritten) "
        "VALUES (:stream, :position, :digest, :changed, false, false)",
        (
            {"position": at, "digest": one, "changed": commit.sequence}
            for at, one in enumerate(erased, last_position + 1)
        ),
    )
    copies = view.rows_among(
        "SELECT position, original, answer FROM topicwire_documents JOIN topicwire_contents "
        "USING (stream_id, position) WHERE stream_id = :stream AND original IN :ids",
        erased,
    )
    rows = [
        {"position": position, "answer": orjson.dumps(orjson.loads(answer) | {"duplicate_of": erased_id(original)})}
        | {"changed": commit.sequence}
        for position, original, answer in copies
    ]
    view.run_each(f"UPDATE topicwire_contents SET answer = :answer WHERE {_DOCUMENT}", rows)
    view.run_each(f"UPDATE topicwire_documents SET changed = :changed WHERE {_DOCUMENT}", rows)
    return last_position + len(erased)


def _drop_terms(view: View, rows: Sequence[dict[str, Any]]) -> None:
    """At once, so that an index which is behind finds nothing by words that are gone."""
    if rows:
        view.run_each(f"DELETE FROM {terms_name(view.stream.id)} WHERE rowid = :position", rows)
        note_erasure(view.connection, time())


def _put_documents(view: View, commits: Sequence[Changeset], last_position: int) -> int:
    known = positions_of(view, _last(commits, "contents"))
    arrivals, updates = [], []
    for commit in commits:
        for its_digest, content in commit.contents.items():
            position = known.get(its_digest) or (last_position := last_position + 1)
            row = _row_of(content) | {"digest": its_digest, "position": position, "changed": commit.sequence}
            row["is_rewritten"] = its_digest in commit.rewritten
            if answer := commit.answers.get(its_digest):
                arrivals.append(row | answer._asdict() | {"answer": answer.answer.encode()})
            else:
                updates.append(row)
    _drop_terms(view, [{"position": position} for position in known.values()])
    # A document that had no words is decided afresh when it gets some, and keeps its arrival.
    view.run_each(
        "INSERT INTO topicwire_documents (stream_id, position, digest, changed, time, received_at, topic_id, "
        "first_topic_id, label_name, original, fingerprint, needs_index, is_rewritten) VALUES (:stream, :position, "
        ":digest, :changed, :time, :received_at, :topic_id, :topic_id, :label_name, :original, :fingerprint, "
        "true, :is_rewritten) ON CONFLICT (stream_id, position) DO UPDATE SET "
        + _taking(
            "changed", "time", "topic_id", "first_topic_id", "label_name", "original", "fingerprint", "needs_index"
        ),
        arrivals,
    )
    view.run_each(
        "INSERT INTO topicwire_contents VALUES (:stream, :position, :fields, :answer, :vector, :text) "
        f"ON CONFLICT (stream_id, position) DO UPDATE SET {_taking('fields', 'answer', 'vector', 'text')}",
        arrivals,
    )
    view.run_each(
        "UPDATE topicwire_documents SET changed = :changed, time = :time, fingerprint = :fingerprint, "
        f"needs_index = true, is_rewritten = is_rewritten OR :is_rewritten WHERE {_DOCUMENT}",
        updates,
    )
    view.run_each(f"UPDATE topicwire_contents SET fields = :fields, text = :text WHERE {_DOCUMENT}", updates)
    with_vectors = [row for row in updates if row["vector"] or row["is_rewritten"]]
    view.run_each(f"UPDATE topicwire_contents SET vector = :vector WHERE {_DOCUMENT}", with_vectors)
    return last_position


def _row_of(content: Content) -> dict[str, Any]:
    as_bytes = {"fields": content.fields.encode(), "text": content.text.encode(), "vector": b64decode(content.vector)}
    return {"time": content.time, "fingerprint": content.fingerprint} | as_bytes


def _move_documents(view: View, commits: Sequence[Changeset]) -> None:
    """Moves go first: one may lead to a topic that is merged later, but never to one that was merged before."""
    view.run_each(
        f"{_MOVING}, needs_index = true WHERE stream_id = :stream AND digest = :digest AND topic_id IS NOT NULL",
        ({"digest": id_digest(id), "topic_id": to, "changed": one.sequence} for one in commits for id, to in one.moves),
    )
    view.run_each(
        f"{_MOVING} WHERE stream_id = :stream AND topic_id = :merged",
        ({"merged": id, "topic_id": to, "changed": commits[-1].sequence} for one in commits for id, to in one.merges),
    )


def _put_topics(view: View, commits: Sequence[Changeset]) -> int:
    """Gives the change in the number of listed topics."""
    topics = _last(commits, "topics")
    before = sum(count for (count,) in view.rows_among(_COUNTING, topics))
    gone = [{"id": id} for commit in commits for id, summary in commit.topics.items() if summary is None]
    view.run_each("DELETE FROM topicwire_topics WHERE stream_id = :stream AND id = :id", gone)
    view.run_each("DELETE FROM topicwire_quotes WHERE stream_id = :stream AND topic_id = :id", gone)
    view.run_each(
        "INSERT INTO topicwire_topics VALUES (:stream, :id, :status, :merged_into, :heat, :first_seen, :last_seen, "
        ":documents, :sources, :storyline_id, :facts, :summary) ON CONFLICT (stream_id, id) DO UPDATE SET "
        f"{_taking('status', 'merged_into', *_COUNTS, 'storyline_id', 'summary')}, "
        "facts = coalesce(excluded.facts, topicwire_topics.facts)",
        (_summary_row(id, summary) for id, summary in topics.items() if summary),
    )
    links = [{"id": id, "to": to, "changed": one.sequence} for one in commits for id, to in one.links.items()]
    view.run_each("UPDATE topicwire_topics SET storyline_id = :to WHERE stream_id = :stream AND id = :id", links)
    view.run_each(
        "UPDATE topicwire_documents SET changed = :changed WHERE stream_id = :stream AND topic_id = :id "
        "AND changed + 0 < :changed",
        links,
    )
    return sum(bool(one and one.status in ("active", "archived")) for one in topics.values()) - int(before)


def _put_storylines(view: View, commits: Sequence[Changeset]) -> None:
    storylines, merges = _last(commits, "storylines"), _last(commits, "storyline_merges")
    view.run_each(
        "INSERT INTO topicwire_storylines VALUES (:stream, :id, :status, NULL, :heat, :first_seen, :last_seen, "
        ":documents, :sources, :summary) ON CONFLICT (stream_id, id) DO UPDATE SET "
        + _taking("status", *_COUNTS, "summary"),
        (_summary_row(id, summary) for id, summary in storylines.items() if summary),
    )
    view.run_each(
        "INSERT INTO topicwire_storylines (stream_id, id, merged_into) VALUES (:stream, :id, :to) "
        f"ON CONFLICT (stream_id, id) DO UPDATE SET {_taking('merged_into')}",
        ({"id": id, "to": to} for id, to in merges.items()),
    )
    own = "WHERE stream_id = :stream AND id = :id"
    small = [{"id": id} for id, summary in storylines.items() if summary is None]
    view.run_each(f"UPDATE topicwire_storylines SET status = NULL, summary = NULL {own}", small)
    unused = small + [{"id": id} for id, to in merges.items() if to is None]
    view.run_each(f"DELETE FROM topicwire_storylines {own} AND summary IS NULL AND merged_into IS NULL", unused)


def _summary_row(id: str, one: Summary) -> dict[str, object]:
    packed = {"summary": one.summary.encode(), "facts": one.facts and one.facts.encode()}
    return one._asdict() | packed | {"id": id, "heat": -math.inf if one.heat is None else one.heat}


def _put_quotes(view: View, commits: Sequence[Changeset]) -> None:
    rows = [
        dict(zip(("topic_id", "name"), key.split("/"), strict=True), words=words and words.encode())
        for key, words in _last(commits, "quotes").items()
    ]
    view.run_each(
        "INSERT INTO topicwire_quotes VALUES (:stream, :topic_id, :name, :words) "
        f"ON CONFLICT (stream_id, topic_id, name) DO UPDATE SET {_taking('words')}",
        (row for row in rows if row["words"]),
    )
    dropped = [row | {"changed": commits[-1].sequence} for row in rows if not row["words"]]
    view.run_each(
        "DELETE FROM topicwire_quotes WHERE stream_id = :stream AND topic_id = :topic_id AND name = :name", dropped
    )
    # These now show their topic's label. Exports must hear of that, and again when that label may have lost words.
    relabelling = "UPDATE topicwire_documents SET label_name = NULL, changed = :changed WHERE stream_id = :stream"
    view.run_each(f"{relabelling} AND first_topic_id = :topic_id AND label_name = :name", dropped)
    view.run_each(
        f"{relabelling} AND topic_id = :id AND label_name IS NULL",
        (
            {"id": id, "changed": commits[-1].sequence}
            for one in commits
            if one.removed or one.rewritten
            for id in one.topics
        ),
    )


def _put_alerts(view: View, commits: Sequence[Changeset]) -> None:
    view.run_each(
        "INSERT INTO topicwire_alerts VALUES (:stream, :watch_id, :sequence, :number, :time, :digest) "
        "ON CONFLICT DO NOTHING",
        (
            {"watch_id": watch_id, "sequence": commit.sequence, "number": number, "time": at, "digest": document}
            for commit in commits
            for number, (watch_id, at, document) in enumerate(commit.alerts)
        ),
    )


def _put_corrections(view: View, commit: Changeset) -> None:
    own = "FROM topicwire_corrections WHERE stream_id = :stream"
    if commit.corrections:
        view.run_each(
            "INSERT INTO topicwire_corrections VALUES (:stream, :made_at, :name, :correction) ON CONFLICT DO NOTHING",
            (
                {"made_at": at, "name": digest(one.encode()), "correction": one.encode()}
                for at, one in commit.corrections
            ),
        )
        oldest = f"SELECT made_at {own} ORDER BY made_at DESC LIMIT 1 OFFSET {MOST_CORRECTIONS - 1}"
        view.run(f"DELETE {own} AND made_at < ({oldest})")
    if commit.expired_before:  # Their documents are all gone.
        view.run(f"DELETE {own} AND made_at < :before", before=commit.expired_before)


def _taking(*columns: str) -> str:
    return ", ".join(f"{column} = excluded.{column}" for column in columns)
