"""What is known of names before any text is read: titles, particles, places, and Chinese names."""

import re
from collections import Counter
from functools import cache, lru_cache

import Stemmer

from topicwire.text.usage import data_folder, listed_frequency, listed_spelling, word_frequencies

# Forms of address and offices, in the most used languages with capitals.
_TITLES = frozenset(
    """
    mr mrs ms miss mx dr prof professor sir dame lord rev reverend gov sen rep gen lt col capt sgt
    president vice-president minister secretary senator governor mayor chancellor ambassador commissioner
    congressman congresswoman representative speaker chairman chairwoman chair director executive officer manager chief
    ceo ceos cfo coo cto pm mp spokesman spokeswoman spokesperson leader founder administrator inspector superintendent
    sheriff judge attorney coach captain detective sergeant lieutenant colonel admiral bishop archbishop
    """.split()  # noqa: SIM905
)
_TITLES_BUT_IN_ENGLISH = frozenset(
    """
    premier herr herrn frau doktor chef chefin mme mlle monsieur madame président présidente ministre
    sr sra señor señora don doña presidente presidenta ministro ministra senhor senhora sig dott dhr mevr
    pan pani prezydent prezes bay bayan cumhurbaşkanı başkanı bakanı президент министр міністр
    """.split()  # noqa: SIM905
)
# At the end of a name, these are part of it.
ALSO_SURNAMES = frozenset("bay bishop dame judge lord pan".split())  # noqa: SIM905
# German joins them to other words: "Bundeskanzler", "US-Präsidentin".
_JOINED_TITLE = re.compile(r"(?:kanzler|minister|präsident|meister|sprecher|-chef|vorsitzende)(?:in|en|r)?$")
# Small words inside a name: "Charles de Gaulle", "Bank of England".
PARTICLES = frozenset("& al bin da das de del della der di do dos du el ibn la of ten ter van von".split())  # noqa: SIM905
# Where one of these is a word of the language, it also stands between two names.
LINKS = frozenset("da de del della di du of van von".split())  # noqa: SIM905
# They stand between two names, and sometimes inside one: "Food and Drug Administration".
CONJUNCTIONS = frozenset("and e en et i og och und y и".split())  # noqa: SIM905
# Many languages write these in capitals, yet they name nobody.
COMMON_ABBREVIATIONS = frozenset("ai covid diy dna gdp ipo ok pc phd tv url".split())  # noqa: SIM905
LEGAL_FORMS = frozenset("ab ag asa co corp gmbh inc llc ltd nv oyj plc sa se spa".split())  # noqa: SIM905
# "Algerian", "Chinese", "Iraqi". Only English and Dutch give such words a capital.
_NATIONALITY = re.compile(r"(.{3,}?)(?:ian|ean|an|ese|ish|i|aanse?|ische?|se)s?")
_GERMAN_NOUN_ENDINGS = ("ung", "ungen", "heit", "keit", "schaft", "tion", "tät", "ismus", "nis")
# In jieba's dictionary: people, places, organisations, and people written by sound.
_CHINESE_NAME = re.compile(r"^(\S{2,12}) \d+ n(r|s|t|rt|rfg)$", re.M)
_FIRST_CHARACTER = re.compile(r"^\S", re.M)
_LEAST_SHARE_OF_NAMES = 0.3


def is_title(word: str, language: str) -> bool:
    folded = word.casefold().rstrip(".")
    return folded in _TITLES or (
        language != "en" and (folded in _TITLES_BUT_IN_ENGLISH or bool(_JOINED_TITLE.search(folded)))
    )


@lru_cache(maxsize=2**13)
def has_relatives(word: str, language: str) -> bool:
    """Whether the language has other words of its stem, besides a plural in "s". Most names have none.

    >>> [has_relatives(word, "en") for word in ("Watch", "Recounting", "Smith", "Skarvik")]
    [True, True, False, False]
    """
    spelling = listed_spelling(word, language)
    family = _families(language).get(_stems([spelling], language)[0], ())
    return any(other.removesuffix("s") != spelling.removesuffix("s") for other in family)


@lru_cache(maxsize=8)
def _families(language: str) -> dict[str, tuple[str, ...]]:
    """The first few listed words of each stem."""
    words = [word for word in word_frequencies(language) if word.isalpha()]
    families: dict[str, tuple[str, ...]] = {}
    for word, stem in zip(words, _stems(words, language), strict=True):
        families[stem] = (*families.get(stem, ()), word)[:3]
    return families


def _stems(words: list[str], language: str) -> list[str]:
    """A stemmer cannot be shared between threads, and costs little to make."""
    try:
        return list(Stemmer.Stemmer(language, 0).stemWords(words))
    except (KeyError, UnicodeError):
        return words


@cache
def places(language: str) -> frozenset[str]:
    """Countries, regions and the cities of time zones, as the language writes them, in small letters."""
    from babel import Locale, localedata  # slow to load, and seldom needed

    if not localedata.exists(language):
        return frozenset()
    locale = Locale(language)
    cities = (zone.get("city") or name.rpartition("/")[2].replace("_", " ") for name, zone in locale.time_zones.items())
    # The first is the world, and the others are no places.
    countries = (name for code, name in locale.territories.items() if code not in ("001", "XA", "XB", "ZZ"))
    return frozenset(name.casefold() for name in (*countries, *cities))


@lru_cache(maxsize=4096)
def is_nationality(word: str, language: str) -> bool:
    """
    >>> [is_nationality(word, "en") for word in ("Algerian", "French", "Europeans", "Japan", "Morgan")]
    [True, True, True, False, False]
    """
    folded = word.casefold()
    if language not in ("en", "nl") or folded in places(language):
        return False
    root = _NATIONALITY.fullmatch(folded)
    return folded in _language_names(language) or bool(root and root[1] in _roots_of_places(language))


@cache
def _language_names(language: str) -> frozenset[str]:
    """Only the well known ones, since many a small language has the name of a person or a town."""
    from babel import Locale

    names = (name.split()[0] for code, name in Locale(language).languages.items() if len(code.partition("_")[0]) == 2)
    return frozenset(name.casefold() for name in names if listed_frequency(name, language))


@cache
def _roots_of_places(language: str) -> frozenset[str]:
    words = {place.split()[-1] for place in places(language)}
    return frozenset(word[: len(word) - cut] for word in words for cut in range(3))


def is_chinese_name(word: str) -> bool:
    return listed_spelling(word, "zh") in _chinese_names()


@cache
def _chinese_names() -> frozenset[str]:
    """The dictionary comes with the word frequencies.

    It marks many plain words as people. So a person counts only if the first character often begins a name.
    """
    entries = (data_folder() / "jieba_zh_orig.txt").read_text("utf-8")
    marked = _CHINESE_NAME.findall(entries)
    in_names, in_all = Counter(name[0] for name, _ in marked), Counter(_FIRST_CHARACTER.findall(entries))
    return frozenset(
        name
        for name, kind in marked
        if kind in ("s", "t") or in_names[name[0]] >= _LEAST_SHARE_OF_NAMES * in_all[name[0]]
    )


@lru_cache(maxsize=4096)
def is_german_noun(word: str) -> bool:
    """A noun has other forms in the word list, or ends in a noun that has. A name takes only an "s".

    >>> [is_german_noun(word) for word in ("Brücke", "Millionen", "Hafenbrücke", "Merkel", "Berlin", "Velmora")]
    [True, True, True, False, False, False]
    """
    folded, listed = listed_spelling(word.rpartition("-")[2], "de"), word_frequencies("de")

    def has_forms(noun: str) -> bool:
        longer = (noun + ending for ending in ("e", "en", "es", "n", "in"))
        shorter = (noun.removesuffix(ending) for ending in ("e", "en", "es", "n") if noun.endswith(ending))
        return noun in listed and any(len(form) > 3 and form in listed for form in (*longer, *shorter))

    # A rare word is a compound if it has two known parts. A well known one, such as "Frankfurt", needs a long noun.
    cuts = [cut for cut in range(3, len(folded) - 3) if folded[:cut].removesuffix("s") in listed]
    is_compound = any(has_forms(folded[cut:]) for cut in cuts if folded not in listed or cut < len(folded) - 4)
    is_feminine = folded.endswith(("erin", "tin", "ärin")) and len(folded) > 7 and folded[:-2] in listed
    is_genitive = folded.endswith("s") and len(folded) > 5 and is_german_noun(folded[:-1])
    return has_forms(folded) or is_compound or is_feminine or is_genitive or folded.endswith(_GERMAN_NOUN_ENDINGS)
