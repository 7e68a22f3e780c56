"""The start of a day: documents leave the window, and quiet topics are archived (line 4 of Algorithm 1)."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.storylines import forget
from topicwire.detection.effects.topics import archive, archive_stale
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.constraints import PAST
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.window import NONE
from topicwire.text.compiled import compiled

SIGNATURE_TERMS = 40


def follow_clock(state: StreamState, changes: Changes) -> None:
    """Do what is due now that the clock has moved."""
    if state.clock.now is None:
        return
    day = datetime.fromtimestamp(state.clock.now, state.settings.zone).toordinal()
    if state.day is not None and day > state.day:
        trajectories, statistics = state.trajectories, state.vocabulary.statistics.used
        trajectories.close_day(trajectories.today(state.day, statistics, state.window, state.settings.zone), statistics)
        trim_window(state, changes)
    state.day = day
    if state.vocabulary.is_full:
        state.age_vocabulary()
    state.put_away()


def set_clock(state: StreamState, changes: Changes, time: float) -> None:
    if time < (state.clock.now or 0):
        state.clock.turn_back(time)
        rows = state.window.rows.used
        rows["entered"] = np.minimum(rows["entered"], np.maximum(rows["time"], time))
    state.clock.advance(time)
    follow_clock(state, changes)


def trim_window(state: StreamState, changes: Changes) -> None:
    if state.clock.now is None:
        return
    if state.settings.model == "single-link-all":
        _archive_quiet(state, changes, state.clock.now)
    else:
        _expire(state, changes, state.clock.now)
    archive_stale(state, changes)


def _archive_quiet(state: StreamState, changes: Changes, now: float) -> None:
    """Single-Link-All compares with every earlier document, so its topics are archived with their rows kept."""
    rows = state.window.rows.used
    lively = set(rows["topic"][rows["entered"] >= now - state.window_seconds].tolist())
    for topic in state.topics.values():
        if topic.number not in lively:
            archive(changes, topic)


def _expire(state: StreamState, changes: Changes, now: float) -> None:
    rows = state.window.rows.used
    lifetimes = np.where(rows["folded"] > 0, state.revive_seconds, state.window_seconds)
    is_due = (rows["entered"] + lifetimes < now) & (rows["topic"] != NONE)
    for number in dict.fromkeys(rows["topic"][is_due].tolist()):
        _expire_in(state, changes, state.topics[number], now)
    rows = state.window.rows.used
    if 3 * rows["length"][rows["topic"] == NONE].sum() > state.window.entries.count:
        state.compact()


def _expire_in(state: StreamState, changes: Changes, topic: TopicState, now: float) -> None:
    rows, window = state.window.rows_of(topic.number), state.window
    leaving, remembered = _due(window.rows.array, rows, now - state.window_seconds, now - state.revive_seconds)
    if len(remembered):
        vector, weights, _ = state.centroid(remembered, SIGNATURE_TERMS)
        time, entered, hour, folded = _totals(window.rows.array, remembered)
        signature = window.add(vector, topic.number, time, entered, hour, float(np.sqrt(weights @ weights)), folded)
        if state.embeddings:
            state.embeddings.fold(window, remembered, signature)
        state.members.append(None)
        state.index.catch_up(state.vocabulary.statistics.count)
    if topic.groups or topic.aliases:
        _let_go(topic, {member.id for row in leaving.tolist() if (member := state.members[row])})
    state.drop_rows(leaving)
    if len(leaving) == len(rows):
        archive(changes, topic)
        if not len(remembered):
            forget(state, changes, topic)


def _let_go(topic: TopicState, leaving: set[str]) -> None:
    """What editors said of these documents goes on holding, but a merge that brought them can no longer be undone."""
    topic.aliases = [alias for alias in topic.aliases if leaving.isdisjoint(alias.document_ids)]
    for group in topic.groups:
        group.document_ids = list(dict.fromkeys(PAST if id in leaving else id for id in group.document_ids))


@compiled
def _due(
    records: Records, rows: NDArray[np.int32], window_start: float, revive_start: float
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The rows that leave, and those of them that go into the topic's next signature."""
    leaving, remembered = np.empty_like(rows), np.empty_like(rows)
    left = kept = 0
    for row in rows:
        if records[row]["folded"] > 0 or records[row]["entered"] < window_start:
            leaving[left], left = row, left + 1
            if records[row]["entered"] >= revive_start:
                remembered[kept], kept = row, kept + 1
    return leaving[:left], remembered[:kept]


@compiled
def _totals(records: Records, rows: NDArray[np.int32]) -> tuple[float, float, int, int]:
    """The latest time, entry and hour of some rows, and how many documents they stand for."""
    time, entered, hour, folded = -np.inf, -np.inf, records[rows[0]]["hour"], 0
    for row in rows:
        record = records[row]
        time, entered, hour = max(time, record["time"]), max(entered, record["entered"]), max(hour, record["hour"])
        folded += max(record["folded"], 1)
    return time, entered, hour, folded
