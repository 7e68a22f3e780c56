"""The plan of a night: which topics to split and merge, and which documents to move.

The paper clusters the window again from scratch. Ids must survive here, so the night starts from the present topics,
and looks only at those that have new documents. It works on a draft, and only the net change becomes effects.
"""

import math
from collections import Counter, defaultdict

import numpy as np

from topicwire.detection.corrections import part_id
from topicwire.detection.effects.kinds import Effect, Merged, Moved, Regrouped, Reviewed, Split, Tied
from topicwire.detection.models.base import OnlineModel, threshold_of
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.merge import merge_topics
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.recluster.split import split_topics
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import StreamSettings

_MOST_ROUNDS = 3
# A smaller part is more often a side of the same story than a story of its own.
_SMALLEST_HIDDEN_STORY = 5


def is_night_due(day: int | None, day_done: int | None, settings: StreamSettings) -> bool:
    """Whether the stream's clock is in another day than the one that the last night began. The first day has none."""
    return settings.recluster and day_done is not None and day != day_done


def plan_night(state: StreamState, model: OnlineModel, judge: PairJudge) -> list[Effect]:
    """It only reads the state. With no document filed since the last night, there is nothing to do."""
    if model.reassign is None or state.reviewed == state.filed:
        return []
    if state.was_broad:
        return [Tied(), Reviewed(state.filed)]
    bias = bias_of(model, state.settings)
    draft = Draft(state)
    topics = draft.take_changed()
    for round_number in range(_MOST_ROUNDS):
        split_topics(draft, topics, judge, bias)
        merge_topics(draft, list(dict.fromkeys([*topics, *draft.changed])), judge, bias)
        if round_number == 0:
            model.reassign(draft)
        topics = draft.take_changed()
    # The draft does not see format 1's corrections, but applying the plan does.
    upgrade = [Regrouped()] if any(topic.is_edited for topic in state.topics.values()) else []
    return [*upgrade, *_effects_of(draft), Reviewed(state.filed)]


def bias_of(model: OnlineModel, settings: StreamSettings) -> float:
    """What is added to every pair's score. Topics that were started more readily must not be merged back."""
    return _log_odds(threshold_of(model, settings)) - _log_odds(model.threshold)


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-9) / (1 - chance + 1e-9))


def _effects_of(draft: Draft) -> list[Effect]:
    """The fewest effects that turn the stream into the draft.

    A topic's id goes to the draft topic that has most of its documents, which is its *home*. Topics with one home
    merge.
    """
    state = draft.state
    before, after = state.window.rows.used["topic"], draft.window.rows.used["topic"]
    moved = np.flatnonzero(before != after)
    involved = dict.fromkeys([*before[moved].tolist(), *after[moved].tolist()])
    residents: dict[int, list[str]] = defaultdict(list)
    strays: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for former in filter(None, map(state.topics.get, involved)):
        rows = state.window.rows_of(former.number)[::-1]
        places = list(zip(rows.tolist(), after[rows].tolist(), strict=True))
        home = _home(state, places)
        residents[home].append(former.id)
        for row, topic in places:
            if topic != home and (member := state.members[row]):
                strays[topic][former.id].append(member.id)
    arrivals = [effect for topic, ids in strays.items() for effect in _arrivals(state, residents.get(topic), ids)]
    return arrivals + [Merged(topic_ids) for topic_ids in residents.values() if len(topic_ids) > 1]


def _home(state: StreamState, places: list[tuple[int, int]]) -> int:
    """Documents from before the window cannot move, so a topic that has some stays where their signature is."""
    signatures = Counter(topic for row, topic in places if state.members[row] is None)
    return (signatures or Counter(topic for _, topic in places)).most_common(1)[0][0]


def _arrivals(state: StreamState, residents: list[str] | None, strays: dict[str, list[str]]) -> list[Effect]:
    """Moves into a draft topic. If it is nobody's home, its largest group splits off to found it."""
    groups = sorted(strays.items(), key=lambda group: -len(group[1]))
    if residents:
        return [Moved(residents[0], origin, document_ids) for origin, document_ids in groups]
    (origin, document_ids), *others = groups
    split = Split(origin, part_id(state, origin, document_ids[0]), document_ids, is_news=_is_news(state, document_ids))
    return [split, *(Moved(split.new_topic_id, origin, document_ids) for origin, document_ids in others)]


def _is_news(state: StreamState, document_ids: list[str]) -> bool:
    """Whether documents that split off are a story of their own, which began after their topic was announced."""
    first = min(state.rows_by_id[document_id] for document_id in document_ids)
    rows = state.window.rows_of(state.window.topic_of(first))
    documents_before = state.topic_of(first).documents - np.count_nonzero(
        state.window.rows.array["folded"][rows[rows >= first]] == 0
    )
    return len(document_ids) >= _SMALLEST_HIDDEN_STORY and bool(documents_before >= state.settings.confirm_sources)
