"""Which language a text is in."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

import pycld2

from topicwire.domain.language import AUTO, language_code
from topicwire.text.usage import function_words

DEFAULT_LANGUAGE = "en"
_SAMPLE_LENGTH = 200
_SHORTEST_TRUSTED = 120
# The detector refuses control characters and non-characters, and needs nothing but letters.
_REFUSED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_ASCII_CONTROLS = _REFUSED.sub(" ", "".join(map(chr, range(128))))  # the same as a table, which is quicker
_MODERN_CODES = {"iw": "he", "in": "id", "no": "nb", "nn": "nb", "tl": "fil"}


def stated_language(tag: str | None, setting: str) -> str | None:
    """A document's own language, else its stream's. A tag such as "English", "zz" or "und" counts as none."""
    code = language_code(tag or "") or (None if setting == AUTO else setting)
    return code and _language_code(code)


@lru_cache(maxsize=1024)
def _language_code(tag: str) -> str:
    """The bare language of a tag.

    >>> _language_code("pt_BR"), _language_code("NO")
    ('pt', 'nb')
    """
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _MODERN_CODES.get(code, code)


def detect_language(title: str, text: str, usual: str) -> str:
    """The language of a document's opening, or the stream's usual one when that is too short or too mixed to tell."""
    return guess_language(title, text, usual)[0]


def guess_language(title: str, text: str, usual: str) -> tuple[str, bool]:
    """The language that `detect_language` gives, and whether another usual language could have changed it."""
    if language_code(usual) != usual:  # An older release let a stream's language be `eng` or `zz`.
        usual = stated_language(usual, AUTO) or DEFAULT_LANGUAGE
    sample = f"{title[:_SAMPLE_LENGTH]} {text[:_SAMPLE_LENGTH]}"
    sample = sample.translate(_ASCII_CONTROLS) if sample.isascii() else _REFUSED.sub(" ", sample)
    if language := _guess(sample, is_forced=False):
        # A few names can look Danish or Latin, so a short plain text must also use the language's small words.
        is_short = len(sample) < _SHORTEST_TRUSTED and sample.isascii()
        is_doubtful = is_short and function_words(language).isdisjoint(sample.lower().split())
        return usual if is_doubtful else language, is_doubtful
    # A Russian headline in an English stream may be Bulgarian, but it is not English.
    if not sample.isascii() and _script(sample) != _script_of_language(usual):
        return _guess(sample, is_forced=True) or usual, True
    return usual, True


def _guess(sample: str, is_forced: bool) -> str | None:
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=is_forced)
    language = _language_code(guesses[0][1])
    return language if language != "un" and (reliable or is_forced) else None


@cache
def _script_of_language(language: str) -> str:
    return _script("".join(sorted(function_words(language))))


def _script(text: str) -> str:
    """The script of most of the letters, such as LATIN."""
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha())
    return max(scripts, key=scripts.__getitem__, default="")
