"""Whether an outlet's name and a site belong together, going by how they are spelled."""

import re
import unicodedata
from functools import lru_cache

_SHORTEST_TELLING_WORD = 3
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~’]+")
_ACCENT, _UMLAUT = re.compile("[\u0300-\u036f]"), "\u0308"
_GENERAL_WORDS = frozenset({"the", "news", "online"})


@lru_cache(maxsize=16384)
def plain_name(name: str) -> str:
    """The same for "the coast post" and "coast-post"."""
    return "".join(_WORD.findall(name.removeprefix("the "))) or name


def labels_of(site: str) -> tuple[str, str]:
    label = site.partition(".")[0].replace("-", "")
    return label, label.removeprefix("the")


@lru_cache(maxsize=16384)
def spellings_in_a_host(name: str) -> tuple[str, ...]:
    """How a site might spell the name: "newyorktimes", "nytimes" or "nyt"."""
    spellings = []
    for words in _words_in_a_host(name):
        spellings += ["".join(words), "".join(word for word in words if word not in _GENERAL_WORDS)]
        if len(words) >= 3:
            initials = "".join(word[0] for word in words)
            spellings += [initials[:-1] + words[-1], initials]
    return tuple(filter(None, spellings))


def _words_in_a_host(name: str) -> list[list[str]]:
    """A host has no accents: a letter loses its own, or is spelled with two.

    >>> _words_in_a_host("el país"), _words_in_a_host("süd post")
    ([['el', 'pais']], [['sud', 'post'], ['sued', 'post']])
    """
    letters = unicodedata.normalize("NFKD", name.removeprefix("the "))
    plain = (_ACCENT.sub("", form) for form in (letters, letters.replace(_UMLAUT, "e")))
    return [_WORD.findall(form) for form in dict.fromkeys(plain)]


@lru_cache(maxsize=16384)
def name_fits(name: str, site: str) -> bool:
    label = labels_of(site)[0]
    spelled = (word for words in _words_in_a_host(name) for word in words)
    words = (word for word in spelled if len(word) >= _SHORTEST_TELLING_WORD and word not in _GENERAL_WORDS)
    return label in spellings_in_a_host(name) or any(label.startswith(word) or label.endswith(word) for word in words)
