"""Stories that release 0.1.0 filed in a script without spaces.

Their terms are hashes of pairs of characters, and cannot be turned into words, since the text is not kept. So a
document that would start a topic is read once more, in pairs, for as long as such a story can still be joined.
It is filed with its words either way. From then on its story can be found by words too.
"""

from topicwire.detection.models.choice import Choice, Models, choose
from topicwire.detection.scoring.query import Query, query_for
from topicwire.detection.state.stream import StreamState
from topicwire.text.pairs import in_pairs


def choose_by_pairs(query: Query, state: StreamState, models: Models) -> Choice | None:
    """The choice of such a story, if the document belongs to one."""
    time, last = query.probe.time, state.last_in_pairs
    if last is None or time > last + state.revive_seconds or not (prepared := in_pairs(query.prepared)):
        return None
    paired = query_for(prepared, time, state)
    if not len(paired.terms):
        return None
    choice = choose(paired, state, models)
    return None if choice.is_new or state.topics[choice.verdict.topics[0]].first_seen > last else choice
