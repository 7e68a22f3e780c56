"""Before a rebuild, the database takes in what only Redis has. The two may be on different histories."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from topicwire.archive.apply import apply_changes
from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset, Summary
from topicwire.archive.documents import positions_of
from topicwire.archive.filings import read_filings
from topicwire.archive.inventory import read_fingerprints
from topicwire.archive.regrouping import REGROUPINGS, regroup
from topicwire.archive.setup import save_entries
from topicwire.archive.streams import afresh, edit_stream, find_stream, mark_deleted, open_stream
from topicwire.archive.topics import read_family, read_quotes, read_survivors, read_topics
from topicwire.archive.view import StreamRow, View
from topicwire.store import setup
from topicwire.store.events import scan_events
from topicwire.store.journal import ERASED, Entry
from topicwire.store.outbox import scan_outbox
from topicwire.store.pairing import is_deletion_noted
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import scan_hash
from topicwire.store.repairs import Repair
from topicwire.store.setup import scan_setup, scan_unsaved


async def salvage(archive: Archive, repair: Repair, meta: dict[str, bytes]) -> StreamRow | None:
    """Gives the stream's row afterwards, or None if neither store has the stream."""
    store, stream, epoch = repair.store, repair.stream, meta.get("epoch", b"").decode()
    row = await archive.database.call(_row, archive, stream)
    if row and row.epoch != epoch and await is_deletion_noted(store, row.epoch):
        row = await archive.database.call(_row, archive, stream, row)
    is_same = row is None or row.epoch == epoch
    if not epoch or not (row := row or await archive.database.call(_opened, archive, stream, epoch)):
        return row
    is_behind = int(meta.get("outbox_trimmed", 0)) > (has := row.sequence if is_same else 0)
    head = max(row.sequence, int(meta.get("sequence", 0))) + 1
    if is_behind:  # Then Redis's set-up is the later one.
        await archive.write(stream, _begin_set_up_anew)
    async for entries in scan_setup(store, stream) if is_behind else scan_unsaved(store, stream):
        # A stream that was made anew by mistake has only default settings.
        await archive.write(
            stream, save_entries, [one for one in entries if is_same or is_behind or one.part != "meta"]
        )
    async for commits in scan_outbox(store, stream):
        await archive.write(stream, _take_commits, commits, head)
    if is_behind:
        async for logged in scan_events(store, stream):
            if events := [one.event for one in logged if one.commit > has and one.event.type in REGROUPINGS]:
                await archive.write(stream, regroup, events, head)
    async for fingerprints in scan_hash(store, keys_of(stream).fingerprints):
        if erased := [digest for digest, one in fingerprints.items() if one.decode() == ERASED]:
            await archive.write(stream, _erase_again, erased, head)
    if clock := meta.get("clock"):
        await archive.write(stream, _take_clock, float(clock), meta.get("is_live") == b"1")
    await archive.write(stream, lambda view: edit_stream(view, epoch=epoch))
    return await archive.database.call(_row, archive, stream)


def _row(archive: Archive, stream: str, deleted: StreamRow | None = None) -> StreamRow | None:
    with archive.database.writing() as connection:
        if deleted:
            mark_deleted(connection, deleted)
        return find_stream(connection, stream)


def _opened(archive: Archive, stream: str, epoch: str) -> StreamRow | None:
    with archive.database.writing() as connection:
        return open_stream(connection, archive.database.dialect, stream, epoch)


def _begin_set_up_anew(view: View) -> None:
    """With a new salt, since clients have seen the lost topics' ids."""
    view.run("DELETE FROM topicwire_setup WHERE stream_id = :stream")
    save_entries(view, [setup.Entry("meta", "id_salt", 0, secrets.token_hex(4).encode())])


def _take_commits(view: View, commits: Sequence[Entry], head: int) -> None:
    for commit in commits:
        view = afresh(view)
        changes = Changeset.unpack(commit.effects)
        if commit.previous_token == view.stream.token:
            apply_changes(view, [changes], **commit.position._asdict())
        else:
            _take_new_documents(view, changes, head)


def _take_new_documents(view: View, changes: Changeset, head: int) -> None:
    """Of a commit on another history, only what the database has no word of. The rest might undo what it has."""
    new = changes.answers.keys() - positions_of(view, changes.answers).keys()
    topic_ids = {id for digest in new if (id := changes.answers[digest].topic_id)}
    lacking = topic_ids - {topic.id for topic in read_topics(view, topic_ids)}
    taken = Changeset(head, reference_vectors=changes.reference_vectors)
    taken.contents = {digest: one for digest, one in changes.contents.items() if digest in new}
    taken.answers = {digest: changes.answers[digest] for digest in new}
    taken.quotes = {key: words for key, words in changes.quotes.items() if words and key.partition("/")[0] in topic_ids}
    # One that this commit merged stands alone again, since its survivor may be unknown here.
    taken.topics = {id: _unmerged(one, id) for id in lacking if (one := changes.topics.get(id))}
    taken.merges = [(id, survivor) for id, survivor in read_survivors(view, topic_ids).items() if id != survivor]
    if new:
        apply_changes(view, [taken])


def _unmerged(summary: Summary, id: str) -> Summary:
    return summary._replace(merged_into=None, storyline_id=id) if summary.merged_into else summary


def _erase_again(view: View, digests: Sequence[str], head: int) -> None:
    stored = read_fingerprints(view, digests)
    if back := [digest for digest in digests if stored.get(digest) != ERASED]:
        changes = Changeset(head, removed=dict.fromkeys(back, True))
        for topic in read_topics(view, {id for filing in read_filings(view, back) for id in filing.topic_ids}):
            # Its words may quote the document. With a count that cannot be right, the rebuild describes it afresh.
            changes.topics[topic.id] = Summary.of(replace(topic, document_count=-1), 0)
            changes.quotes |= dict.fromkeys(read_quotes(view, read_family(view, topic.id)))
        apply_changes(view, [changes])


def _take_clock(view: View, clock: float, is_live: bool) -> None:
    if view.stream.clock is None or clock > view.stream.clock:
        edit_stream(view, clock=clock, is_live=is_live)
