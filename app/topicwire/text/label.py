"""Labels: words that someone wrote, in their order, and fit for an alert.

A label is a headline, whole. Only a long sentence loses its last clause, and only when that cannot change what it says.
A headline of several clauses is never cut to the weightiest: "Mayor arrested, police deny" needs both.
"""

import re
from collections.abc import Sequence

from topicwire.text.headline import HEDGE, one_line

_LONG_LABEL = 140
_SHORTEST_MAIN_CLAUSE = 70
# English only. In other languages nothing is cut, since we could not tell that a clause denies or doubts.
_ADDED_DETAIL = re.compile(r", (?:[a-z]{3,}ing|with|which) (?:[^,;:\"“”()]|,\d)+$")
_FULL_STOP = re.compile(r"(?:(?<=\w{3})|(?<=\d)|(?<= )) ?\.$|。$")

# In bytes of UTF-8, which say about as much in Chinese as in English.
SHORTEST_STATEMENT = 18
_STEM_LETTERS = 5
# A more central headline is preferred while it tells this share of what the best one tells.
_GOOD_ENOUGH = 0.6


def label_for(headline: str) -> str:
    """
    >>> label_for("Mayor of Skarvik was arrested, police deny")
    'Mayor of Skarvik was arrested, police deny'
    """
    label = one_line(headline)
    detail = _ADDED_DETAIL.search(label, _SHORTEST_MAIN_CLAUSE) if len(label) > _LONG_LABEL else None
    if detail and not HEDGE.search(detail[0]) and not label.endswith("…"):
        return label[: detail.start()]
    return _FULL_STOP.sub("", label) if label.endswith((".", "。")) else label


def best_headline(headlines: Sequence[str], keywords: Sequence[str]) -> int:
    """The place of the first headline that tells the story about as well as any. Keywords are weightiest first.

    >>> best_headline(["Live updates", "Ferry runs aground off Skarvik"], ["Skarvik", "ferry", "tugs"])
    1
    """
    if len(headlines) == 1:
        return 0
    stems = [keyword.casefold()[:_STEM_LETTERS] for keyword in keywords]
    scores = [_how_telling(headline, stems) for headline in headlines]
    least = _GOOD_ENOUGH * max(scores)
    return next(place for place, score in enumerate(scores) if score >= least)


def _how_telling(headline: str, stems: Sequence[str]) -> float:
    """The keywords that it has, the first ones counting most. Half for each way in which it is no plain statement."""
    folded = headline.casefold()
    score = 0.1 + sum([1 / rank for rank, stem in enumerate(stems, 3) if stem in folded])
    is_question = "?" in headline or "？" in headline or "؟" in headline
    is_cut = headline.endswith(("…", "..."))
    is_short = len(headline.encode()) < SHORTEST_STATEMENT
    return score / (1 << (is_question + is_cut + is_short + (len(headline) > _LONG_LABEL) + ("@" in headline)))
