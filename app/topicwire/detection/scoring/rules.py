"""Five rules that overrule the weights: what an editor knows, and labelled streams are too small to teach.

Four of them rule a topic out. The fifth lets an old story come back. Each has a case in the dirty-news tests.
"""

import numpy as np

from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# The weight of "ruled out". It is set, not fitted: no sum of other signals may outweigh it.
RULED_OUT_WEIGHT = -15.0
_WEEK_HOURS = 7 * 24


@compiled
def is_about_another(signal: np.void) -> bool:
    # Earnings, shootings, match reports: the same words about somebody else.
    wording, clash = signal["wording"], signal["clash"]
    is_template = (wording >= 0.6 and wording * clash >= 0.28) or (wording >= 0.45 and clash >= 0.7)
    # This month's hurricane is not last month's.
    is_namesake = signal["quiet"] > _WEEK_HOURS and clash >= 0.25
    return bool(is_template or is_namesake)


@compiled
def is_ruled_out(signal: np.void) -> bool:
    # Close to the latest members and nothing like the rest: the next link of a chain.
    is_chain = 3 <= signal["size"] <= 8 and signal["nearest"] >= 0.4 and signal["support"] <= 0.55
    return bool(is_about_another(signal) or is_chain or _is_passing_mention(signal))


@compiled
def _is_passing_mention(signal: np.void) -> bool:
    """One name, one everyday word or two countries in common are no story: a keyword feed has that in every item.

    It is otherwise once several documents have shown that the name stands for one story: the topic has much of its
    use. In a young stream with the name in every third document, that takes five documents.
    """
    shared = signal["shared"]
    is_one_thing = signal["shared_things"] <= 1 and signal["rare_words"] == 0 and shared <= 3
    is_little = is_one_thing or shared == signal["household_names"] <= 2
    is_unproven = signal["size"] <= (4 if signal["spread"] > 1 / 3 else 1) or signal["claim"] < 0.4
    return bool(is_little and is_unproven and signal["terms"] > shared + 1)


@compiled
def any_ruled_out(signals: Records) -> bool:
    found = False
    for signal in signals:
        found |= is_ruled_out(signal)
    return found


@compiled
def has_returned(signal: np.void) -> bool:
    """After a quiet spell, the same names in much the same story. The time between then counts for nothing."""
    is_same = signal["centroid"] >= 0.45 and signal["core_names"] >= 0.5 and signal["clash"] < 0.1
    return bool(signal["quiet"] > _WEEK_HOURS and is_same)
