"""Where paragraphs and sentences end, in text that people will read.

ICU proposes the ends. Its lists of abbreviations cover seven languages, have gaps, and hold whole words such as the
German "Kinder". So they are only one of our checks of each end.
In doubt two sentences stay together, since half a sentence may say something false.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import zip_longest

from icu4py.breakers import SentenceBreaker, WordBreaker

from topicwire.text.headline import HEDGE, one_line
from topicwire.text.markup import plain_text
from topicwire.text.usage import calendar_abbreviations, function_words, listed_spelling

MOST_MARKUP = 50_000

# Wire copy breaks its lines at a fixed width, and indents each paragraph.
_INDENT = re.compile(r"\n[ \t]{2,}")
_WRAPPED = re.compile(r"\n(?=[a-z])|(?<=,)\n")
_DATELINE = re.compile(
    r"^(?:[^()]{0,50}\([A-Z][^()]{1,30}\)\s*(?:--?|[–—:])|[A-Z][A-Z .]{3,30}(?:,[^–—-]{1,25})?(?: --?|[–—]| [–—]))\s*"
    r"|^\([A-Z][\w ]{1,30}\)\s*(?=[A-Z])"
    r"|^[-–—*]+ "  # A list's bullet, or what is left of a dateline.
)
_PICTURE = r"(?:[FP]h?oto(?:graph)?|Image|Picture|Illustration|Graphic|Bild|Фото)s?"
_PHOTO_CREDIT = re.compile(
    rf"\([^()]*\b{_PICTURE}\b[^()]*\)$"
    rf"|(?:^|[.|/)] ?)(?:{_PICTURE}(?: [Cc]redits?)?(?: ?:| by )|Credits?:|[Ff]ot\. )[^.]*$"
    # An agency and a photographer, after the caption's full stop.
    r"|\. \(?[A-Z][\w ]{1,30}/[\w /]{3,50}\)?$"
)
_LONGEST_CREDIT = 100
# A feed's footer is the title between a word or two and the site's name: "The post … appeared first on …".
_BEFORE_A_FOOTERS_TITLE = re.compile(r"(?:^|(?<=[.!?…\]”»] ))[^\W\d][\w'’]*(?: \w+)?:? [\"“„«]?$")
_SHORTEST_TITLE, _LONGEST_FOOTER = 15, 80
# Ranks and parts of addresses. They stand before a name, and nothing in their shape shows that they are cut short.
_BEFORE_A_NAME = frozenset(
    """
    adm apt arch atty av ave avv brig capt cdor col cpl det doc dott dra drs eng fam gen gov gral hab hon ing inż insp
    ir kol lic mag maj mevr mons pres prof rep rev sen sig sra st supt ul vol
    ім вул ген гр им ок пл пос проф св ул
    """.split()  # noqa: SIM905
)
# They are abbreviations in small letters only, and only in these languages.
_IN_SMALL_LETTERS = {
    "cs": "nám plk sv tzv",
    "da": "bl ca ifm",
    "de": "bspw ca ehem etc evtl inkl sog",
    "en": "approx",
    "fi": "esim ns",
    "hu": "ifj id ún",
    "nl": "bijv ca",
    "pl": "al im ok os pl pow woj",
    "sv": "ca kap",
}
_LAST_WORD = re.compile(r"[\w.]*\w(?=\.$)")
_FIRST_WORD = re.compile(r"\w+\.?")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|[A-Za-zÀ-žΑ-ωА-я]")
_WITHOUT_A_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-XZŚŻČŠŽ]?[b-df-hj-np-tv-xzłśżčšžř]+")
_LONGEST_LISTED, _LONGEST_BEFORE_A_NUMBER = 4, 6
_PAIRS = ("()", "[]", "«»", "「」", "『』", "（）", "《》")
# Thai and Lao have no full stop. A space ends a sentence, but it also sets off names, numbers and clauses.
_SPACE_IN_THAI = re.compile(
    "(?<=[\u0e01-\u0e2e\u0e30-\u0e45\u0e47-\u0e4e\u0e81-\u0ec4\u0ec8-\u0ecd]) (?=[\u0e01-\u0ec4])"
)
_SHORTEST_THAI_SENTENCE = 40


def paragraphs_of(markup: str, most_characters: int, title: str = "") -> Iterator[str]:
    """An article's first paragraphs, each on one line. Datelines, captions and a footer with its title are left out.

    >>> list(paragraphs_of("OSLO (Wire) - The divers\\nleft at dawn.\\nRead more", 100))
    ['The divers left at dawn.', 'Read more']
    """
    text = plain_text(markup[:MOST_MARKUP], with_captions=False)[:most_characters].replace("\r\n", "\n")
    title = one_line(plain_text(title[:MOST_MARKUP]))
    is_indented = "</" not in markup and _INDENT.search(text)
    for paragraph in map(one_line, _INDENT.split(text) if is_indented else _WRAPPED.sub(" ", text).split("\n")):
        dateline = _DATELINE.match(paragraph)
        start = dateline.end() if dateline and not HEDGE.search(dateline[0]) else 0
        rest = _without_footer(paragraph[start:], title)
        if rest and not _PHOTO_CREDIT.search(rest[-_LONGEST_CREDIT:]):
            yield rest


def _without_footer(paragraph: str, title: str) -> str:
    before, found, after = paragraph.rpartition(title) if len(title) >= _SHORTEST_TITLE else ("", "", "")
    if found and len(after) <= _LONGEST_FOOTER:
        footer = _BEFORE_A_FOOTERS_TITLE.search(before, max(len(before) - _LONGEST_FOOTER, 0))
        # Text that goes on straight after the title is a sentence of which the title is a part.
        if footer and not after.startswith((",", ".")):
            return before[: footer.start()].rstrip()
    return paragraph


def split_sentences(paragraph: str, language: str) -> Iterator[str]:
    """The sentences of one line of text. A quotation stays with the sentence that opens it.

    >>> list(split_sentences("Gov. Lind met U.S. Navy divers in Rome. Storms kept them ashore.", "en"))
    ['Gov. Lind met U.S. Navy divers in Rome.', 'Storms kept them ashore.']
    """
    sentence = ""
    pieces = list(SentenceBreaker(paragraph, ""))
    for piece, following in zip_longest(pieces, pieces[1:], fillvalue=""):
        sentence += piece
        if not following or (is_closed(sentence) and not _goes_on(sentence.rstrip(), following, language)):
            yield from _split_at_spaces(sentence.strip(), language)
            sentence = ""


def is_closed(text: str) -> bool:
    """Whether every quotation and bracket that it opens is closed."""
    return sum(map(text.count, '"“”„')) % 2 == 0 and all(text.count(pair[0]) == text.count(pair[1]) for pair in _PAIRS)


@lru_cache(maxsize=4096)
def is_abbreviation(word: str, language: str) -> bool:
    """Whether a full stop after the word is likely to belong to it.

    >>> [is_abbreviation(word, "en") for word in ("Sgt", "Gov", "U.S", "Oct", "Rome", "BBC")]
    [True, True, True, True, False, False]
    """
    return (
        bool(_INITIALS.fullmatch(word) or _WITHOUT_A_VOWEL.fullmatch(word))
        or (word.lower() in _BEFORE_A_NAME and not word.isupper())
        or word in _own_abbreviations(language)
        or (len(word) <= _LONGEST_LISTED and len([*SentenceBreaker(f"{word}. A", f"{language}@ss=standard")]) == 1)
    )


@cache
def _own_abbreviations(language: str) -> frozenset[str]:
    return frozenset(_IN_SMALL_LETTERS.get(language, "").split()) | calendar_abbreviations(language)


def _goes_on(sentence: str, following: str, language: str) -> bool:
    if following[0].islower():
        return True
    last, first = _LAST_WORD.search(sentence[-30:]), _FIRST_WORD.match(following)
    if not last or not first:
        return False
    word = last[0]
    if word.isdigit():
        # Many languages write "3rd" as "3.", but English does not.
        is_ordinal = len(word) <= 2 and language != "en" and not sentence.removesuffix(f"{word}.").endswith((",", ":"))
        return is_ordinal and not _opens_sentences(first[0], language)
    if first[0][0].isdigit() and len(word) <= _LONGEST_BEFORE_A_NUMBER and word != word.upper():
        return True
    return is_abbreviation(word, language) and not _opens_sentences(first[0], language)


def _opens_sentences(word: str, language: str) -> bool:
    """Such a word has a capital only at the start of a sentence."""
    return word.istitle() and listed_spelling(word, language) in function_words(language)


def _split_at_spaces(text: str, language: str) -> Iterator[str]:
    start = 0
    for space in _SPACE_IN_THAI.finditer(text):
        sentence, rest = text[start : space.start()], text[space.end() :]
        if min(len(sentence), len(rest)) < _SHORTEST_THAI_SENTENCE or not is_closed(sentence):
            continue
        # A word such as "and" or "that" ties the two sides together.
        around = list(WordBreaker(sentence[-20:], ""))[-1:] + list(WordBreaker(rest[:20], ""))[:1]
        if function_words(language).isdisjoint(around):
            yield sentence
            start = space.end()
    yield text[start:]
