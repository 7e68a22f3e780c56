"""The plan of a night: which topics to split and merge, and which documents to move.

The paper clusters the window again from scratch. Ids must survive here, so the night starts from the present topics,
and looks only at those that have new documents. It works on a draft, and only the net change becomes effects.
"""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from topicwire.detection.corrections import part_id
from topicwire.detection.effects.kinds import Effect, Linked, Merged, Moved, Regrouped, Reviewed, Split, Tied
from topicwire.detection.judges import Judges
from topicwire.detection.linking.night import Heir, link_topics
from topicwire.detection.models.base import OnlineModel, bias_of
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.merge import merge_topics
from topicwire.detection.recluster.split import split_topics
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.table import PINNED
from topicwire.domain.settings import StreamSettings

_MOST_ROUNDS = 3
# A smaller part is more often a side of the same story than a story of its own.
_SMALLEST_HIDDEN_STORY = 5


def is_night_due(day: int | None, day_done: int | None, settings: StreamSettings) -> bool:
    """Whether the stream's clock is in another day than the one that the last night began. The first day has none."""
    return settings.recluster and day_done is not None and day != day_done


def plan_night(state: StreamState, model: OnlineModel, judges: Judges) -> list[Effect]:
    """It only reads the state. With no document filed since the last night, there is nothing to do."""
    if model.reassign is None or state.reviewed == state.filed:
        return []
    if state.was_broad:
        return [Tied(), Reviewed(state.filed)]
    bias = bias_of(model, state.settings)
    draft = Draft(state)
    topics, changed = draft.take_changed(), list[int]()
    for round_number in range(_MOST_ROUNDS):
        split_topics(draft, topics, judges.pairs, bias)
        # A lone document has been judged on arrival, and so has each later one against it.
        grown = [topic for topic in dict.fromkeys([*topics, *draft.changed]) if draft.window.totals[topic]["size"] > 1]
        merge_topics(draft, grown, judges.pairs, bias)
        if round_number == 0:
            model.reassign(draft)
        changed, topics = changed + topics, draft.take_changed()
    transfers, heirs = _transfers(draft)
    links = link_topics(draft, dict.fromkeys(changed + topics), heirs, judges.storylines)
    transfers = [_straight_out(state, transfer, links) for transfer in transfers]
    merges = [Merged([heir.id for heir in parts]) for parts in heirs.values() if len(parts) > 1]
    # The draft does not see format 1's corrections, but applying the plan does.
    upgrade = [Regrouped()] if any(topic.is_edited for topic in state.topics.marked(PINNED)) else []
    return [*upgrade, *transfers, *links, *merges, Reviewed(state.filed)]


def _transfers(draft: Draft) -> tuple[list[Effect], dict[int, list[Heir]]]:
    """The fewest splits and moves that lead to the draft, and the topics that must then merge into each of its own.

    A topic's id goes to the draft topic that has most of its documents, which is its *home*.
    """
    state = draft.state
    before, after = state.window.rows.used["topic"], draft.window.rows.used["topic"]
    moved = np.flatnonzero(before != after)
    heirs: dict[int, list[Heir]] = {topic: [] for topic in [*before[moved].tolist(), *after[moved].tolist()]}
    strays: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    homes_of_signatures: dict[int, int] = {}
    for former in filter(None, map(state.topics.get, heirs)):
        rows = state.window.rows_of(former.number)[::-1]
        places = list(zip(rows.tolist(), after[rows].tolist(), strict=True))
        home = _home(state, places)
        heirs[home].append(Heir(former.id, former))
        for row, topic in places:
            if topic != home and (member := state.members[row]):
                strays[topic][former.id].append(member.id)
            elif topic != home:
                homes_of_signatures[row] = home
    transfers: list[Effect] = []
    for topic, by_origin in strays.items():
        groups = sorted(by_origin.items(), key=lambda group: -len(group[1]))
        # If a draft topic is nobody's home, its largest group splits off to found it.
        if not heirs[topic]:
            origin, ids = groups.pop(0)
            split = Split(origin, part_id(state, origin, ids[0]), ids, is_news=_is_news(state, ids))
            transfers.append(split)
            heirs[topic].append(Heir(split.new_topic_id, state.topics_by_id[origin]))
        transfers += [Moved(heirs[topic][0].id, origin, ids) for origin, ids in groups]
    # Signatures never leave home, so a draft topic that has nothing else will not exist, and must not be linked.
    for row, home in homes_of_signatures.items():
        if not heirs[draft.window.topic_of(row)]:
            draft.window.move(np.array([row], np.int32), home)
    return transfers, heirs


def _straight_out(state: StreamState, transfer: Effect, links: list[Linked]) -> Effect:
    """A part that founds a storyline never enters its origin's, or its confirmation would call it a follow-up."""
    if not isinstance(transfer, Split) or state.topics_by_id[transfer.topic_id].sides:
        return transfer
    leaves = any(link.storyline_id is None and transfer.new_topic_id in link.topic_ids for link in links)
    return replace(transfer, keeps_storyline=not leaves)


def _home(state: StreamState, places: list[tuple[int, int]]) -> int:
    """Documents from before the window cannot move, so a topic that has some stays where their signature is."""
    signatures = Counter(topic for row, topic in places if state.members[row] is None)
    return (signatures or Counter(topic for _, topic in places)).most_common(1)[0][0]


def _is_news(state: StreamState, document_ids: list[str]) -> bool:
    """Whether documents that split off are a story of their own, which began after their topic was announced."""
    first = min(state.rows_by_id[document_id] for document_id in document_ids)
    rows = state.window.rows_of(state.window.topic_of(first))
    documents_before = state.topic_of(first).documents - np.count_nonzero(
        state.window.rows.array["folded"][rows[rows >= first]] == 0
    )
    return len(document_ids) >= _SMALLEST_HIDDEN_STORY and bool(documents_before >= state.settings.confirm_sources)
