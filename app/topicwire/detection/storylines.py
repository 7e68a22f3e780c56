"""A storyline's summary, from the state."""

from dataclasses import replace
from datetime import UTC, datetime

from topicwire.detection.state.counts import source_count_of
from topicwire.detection.state.storylines import StorylineState
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import by_seniority
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import trend_at
from topicwire.text.source import UNNAMED_SOURCE


def totals_of(state: StreamState, storyline: StorylineState, is_active: bool) -> Storyline:
    """A summary without words. Those are its main topic's, so that an erasure has only one place to clean."""
    if storyline.outlets is None:
        keys = [key for key in storyline.sources if key != UNNAMED_SOURCE]
        storyline.outlets = len(set(state.outlets.number(keys, state.settings.source_aliases).values()))
    return Storyline(
        id=storyline.id,
        status="active" if is_active else "archived",
        main_topic_id=storyline.main_id,
        label="",
        headline="",
        topic_count=storyline.topic_count,
        document_count=storyline.documents,
        source_count=source_count_of(storyline.sources, storyline.outlets, storyline.documents),
        first_seen=datetime.fromtimestamp(storyline.first_seen, UTC),
        last_seen=datetime.fromtimestamp(storyline.last_seen, UTC),
        trend=trend_at(storyline.heat, max(state.clock.now or 0.0, storyline.last_seen)),
    )


def has_active_topic(state: StreamState, storyline: StorylineState) -> bool:
    return any(state.topics[number].status == "active" for number in storyline.numbers[::-1].tolist())


def summary_of(state: StreamState, storyline: StorylineState) -> Storyline:
    """With the words of the largest topic that the engine still has."""
    main = state.topics_by_id.get(storyline.main_id) or by_seniority(state.storylines.topics_in(storyline))[0]
    totals = totals_of(state, storyline, has_active_topic(state, storyline))
    return replace(totals, main_topic_id=main.id, label=main.shown_label, headline=main.shown_headline)
