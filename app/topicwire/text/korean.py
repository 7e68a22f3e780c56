"""A Korean word without the particles and endings that are written onto it.

The endings are a small closed set, but many nouns end in the same syllables.
국가 (nation) is not 국 with the particle 가.

The language's word list has stems without endings, so the longest listed stem wins. A word with no listed stem, such
as most names, loses the longest ending that leaves two syllables.
"""

import re

from topicwire.text.usage import listed_frequency

_CASE = (
    "에게서|에서|에게|한테|께서|으?로(?:서|써|부터)?|부터|까지|처럼|보다|마다|조차|마저|이?라고|이?라는|이나|에|와|과"
)
_PARTICLES = f"들?(?:{_CASE})?(?:은|는|이|가|을|를|의|도|만)?"
# The verbs that turn a noun into a verb (do, become, cause, be), and the tenses that any verb takes.
_VERB = "하|한|할|함|합니|해|했|되|된|될|됨|됩니|돼|됐|시키|시킨|시켜|시켰|이었|였|입니|이다|이며|이고|었|았|겠|습니"
_INFLECTION = "[다고며서는은을던지만면게기도어었였겠습니데라자요으려록야여음에를가]{0,6}"
_ENDING = re.compile(f"{_PARTICLES}|(?:{_VERB}){_INFLECTION}")
# Too like the end of a name to be cut from an unlisted word.
_ENDING_OF_LISTED_STEM = re.compile(
    f"적?(?:인|으로|이다)?|적(?:이|인){_INFLECTION}|다|다고|다는|다며|고|며|면|지만|는데|던|게|기|지|도록"
)
_LONGEST_ENDING = 8


def without_ending(word: str) -> str:
    """The stem.

    >>> [without_ending(word) for word in ("국가", "국가들에게는", "발표했습니다", "스카르빅에서")]
    ['국가', '국가', '발표', '스카르빅']
    """
    unlisted = word
    for cut in range(len(word), max(0, len(word) - _LONGEST_ENDING - 1), -1):
        stem, ending = word[:cut], word[cut:]
        is_ending = _ENDING.fullmatch(ending)
        if (is_ending or _ENDING_OF_LISTED_STEM.fullmatch(ending)) and listed_frequency(stem, "ko"):
            return stem
        if is_ending and cut >= 2:
            unlisted = stem
    return unlisted
