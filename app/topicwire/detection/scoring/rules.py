"""What an editor knows and labelled streams are too small to teach. Each rule has a case in the dirty-news tests."""

import numpy as np

from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# The weight of "ruled out". It is set, not fitted: no sum of other signals may outweigh it.
RULED_OUT_WEIGHT = -15.0
_WEEK_HOURS = 7 * 24


@compiled
def is_ruled_out(signal: np.void) -> bool:
    # Earnings, shootings, match reports: the same words about somebody else.
    wording, clash = signal["wording"], signal["clash"]
    is_template = (wording >= 0.6 and wording * clash >= 0.28) or (wording >= 0.45 and clash >= 0.7)
    # This month's hurricane is not last month's.
    is_namesake = signal["quiet"] > _WEEK_HOURS and clash >= 0.25
    # A country in common is no story, unless many documents have shown that the name stands for one.
    is_passing_mention = (
        signal["shared"] == signal["household_names"] <= 2 and signal["size"] <= 4 and signal["terms"] > 2
    )
    # Close to the latest members and nothing like the rest: the next link of a chain.
    is_chain = 3 <= signal["size"] <= 8 and signal["nearest"] >= 0.4 and signal["support"] <= 0.55
    return bool(is_template or is_namesake or is_passing_mention or is_chain)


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
