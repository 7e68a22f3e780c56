"""A headline as a label."""

import re
import struct

from topicwire.text.lexicon import Lexicon
from topicwire.text.tokens import TOKEN
from topicwire.text.words import is_unspaced

_LABEL_WORDS = 5
_WHOLE_HEADLINE_WORDS = 6
_LONGEST_WORD = 40
_LONGEST_UNSPACED_LABEL = 20
# Of the weightiest word's weight. Lighter ones are the headline's verbs and asides, which read badly when cut loose.
_LEAST_SHARE = 0.3
_keys_of = struct.Struct(f"<q{TOKEN.itemsize - 8}x").iter_unpack
_TRIMMED = re.compile(r"^[^\w$€£]+|['’]s\W*$|(?<!\.[A-Z])[.,:;!?\"'’”»)\]>…|—–-]+$")
_CLAUSE_BREAK = re.compile(r"[\s，。！？：；、|｜_()（）【】]+")


def label_for(headline: str, weights: dict[int, float], lexicon: Lexicon, name: tuple[int, str] | None = None) -> str:
    """`name` is the key and form of a name to lead with if the headline lacks it. Empty if it has no term either."""
    is_spaced = (
        headline.isascii() or sum(map(is_unspaced, headline[:12])) < 4 or headline.count(" ") > len(headline) / 6
    )
    chunks = headline.split() if is_spaced else _CLAUSE_BREAK.split(headline)
    unclaimed = dict(weights)
    scores = [_claim(packed, unclaimed) for packed in lexicon.packed(chunks)]
    best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:_LABEL_WORDS]
    if not best or not scores[best[0]]:
        return ""
    if not is_spaced:
        return chunks[best[0]][:_LONGEST_UNSPACED_LABEL]
    if len(chunks) <= _WHOLE_HEADLINE_WORDS:
        words = [chunk[:_LONGEST_WORD] for chunk in chunks]
    else:
        least = min(_LEAST_SHARE * scores[best[0]], scores[best[2]] or scores[best[0]])
        words = [_TRIMMED.sub("", chunks[place])[:_LONGEST_WORD] for place in sorted(best) if scores[place] >= least]
    return f"{name[1]}: {' '.join(words)}" if name and name[0] in unclaimed else " ".join(words)


def _claim(packed: bytes, unclaimed: dict[int, float]) -> float:
    """The weight of a chunk's terms, less those that an earlier chunk had."""
    weight = 0.0
    for (key,) in _keys_of(packed):
        weight += unclaimed.pop(key, 0.0)
    return weight
