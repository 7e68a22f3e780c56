"""DPM's iteration (line 5 of Algorithm 1): each new document is judged again, now that later ones are known.

It is taken out of its topic, and judged as a topic of one against what is left, and against the others near it. It
goes to the best of them, or stands alone if it belongs to none. A copy is not judged: it goes where its original does.
"""

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.pairs import PairJudge

# In log odds, so that a doubtful document stays where readers have seen it.
_STAYING_BONUS = 0.3


def review_documents(draft: Draft, judge: PairJudge, bias: float) -> None:
    """`bias` is added to each score: above 0, it favours fewer topics."""
    window = draft.window
    for row in draft.fresh_rows.tolist():
        own = window.topic_of(row)
        rows = draft.with_their_copies([row], own)
        # Where a whole topic belongs is a question of merging.
        if not 0 < len(rows) < len(window.rows_of(own, len(rows) + 1)):
            continue
        alone = draft.new_topic()
        window.move(rows, alone)
        others, scores = judge.partners(draft, alone, taken_from=own)
        window.move(rows, own)
        scores[0] += _STAYING_BONUS
        best = int(others[scores.argmax()]) if scores.max() + bias > 0 else alone
        if draft.may_move(row, best):
            draft.move(rows, best)
