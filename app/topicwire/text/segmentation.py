"""Finding the words in Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese.

ICU's dictionaries find most words. They lack most names, which in Chinese and Japanese then fall into single
characters. So a stretch of single characters is put together again, less the common words at its ends.
Japanese writes foreign names in katakana, and such a run stays whole. Korean has a rule of its own.
"""

import re
from itertools import groupby

from icu4py.breakers import WordBreaker

from topicwire.text.korean import without_ending
from topicwire.text.usage import FUNCTION_WORD_FREQUENCY, listed_frequency

_SCRIPT_RUN = re.compile(
    "(?P<th>[\u0e01-\u0e7f]+)|(?P<lo>[\u0e80-\u0eff]+)|(?P<my>[\u1000-\u109f]+)|(?P<km>[\u1780-\u17d3]+)"
    "|(?P<ko>[\uac00-\ud7af]+)|(?P<katakana>[\u30a1-\u30fa][\u30a1-\u30fa\u30fc]+)"
    "|(?P<han>[\u3005\u3041-\u309f\u3400-\u9fff\U00020000-\U0002fa1f]+)"
)
_KANA = re.compile("[\u3041-\u30fc]")
# Hiragana that does not begin a particle.
_VERB_ENDING = re.compile("(?![のにをはがともでへやだ]|から|など|より)[\u3041-\u309f]")
# They make the name of a person from a noun, like the English -er and -ist.
_JAPANESE_SUFFIXES = frozenset("者員家士師官")
_FIRST_HAN = "\u3400"
# NFKC takes these Thai and Lao letters apart, and the dictionaries have them whole.
_WHOLE_LETTERS = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3", "ຫນ": "ໜ", "ຫມ": "ໝ"}
_PARTED_LETTER = re.compile("|".join(_WHOLE_LETTERS))
# A character as frequent as this is more likely a word, such as "city" or "says", than the end of a name.
_WORD_BY_ITSELF = 2e-4
_LONGEST_NAME = 8


def segment(run: str, language: str) -> list[str]:
    """The words of a run of characters that has no spaces or punctuation.

    >>> segment("泽连斯基会见记者", "zh"), segment("ペロシが辞任", "ja"), segment("공장에서", "ko")
    (['泽连斯基', '会见', '记者'], ['ペロシ', 'が', '辞任'], ['공장'])
    """
    words: list[str] = []
    han_language = _han_language(run, language)
    for match in _SCRIPT_RUN.finditer(run):
        text = match[0]
        if match.lastgroup == "katakana":
            words.append(text)
        elif match.lastgroup == "ko":
            words.append(without_ending(text))
        elif match.lastgroup == "han":
            pieces = _with_names(_mended(list(WordBreaker(text, "")), han_language), han_language)
            words += _whole_japanese_words(pieces) if han_language == "ja" else pieces
        else:
            words += WordBreaker(_PARTED_LETTER.sub(lambda letter: _WHOLE_LETTERS[letter[0]], text), "")
    return words


def language_of(word: str, language: str) -> str:
    """The language that a word's script shows, which need not be that of the text around it.

    >>> language_of("北京", "en"), language_of("北京", "ja"), language_of("ferry", "th")
    ('zh', 'ja', 'th')
    """
    match = _SCRIPT_RUN.match(word)
    if match and match.lastgroup in ("han", "katakana"):
        return _han_language(word, language)
    return (match and match.lastgroup) or language


def _han_language(text: str, language: str) -> str:
    return "ja" if language == "ja" or _KANA.search(text) else "zh"


def _whole_japanese_words(pieces: list[str]) -> list[str]:
    """Puts back the suffix of 従業員 (employee), and leaves out the 起 of 起きた (happened), which is no word."""
    words: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        if piece in _JAPANESE_SUFFIXES and words and words[-1][-1] >= _FIRST_HAN:
            words[-1] += piece
        elif len(piece) > 1 or piece < _FIRST_HAN or not _VERB_ENDING.match(following):
            words.append(piece)
    return words


def _mended(pieces: list[str], language: str) -> list[str]:
    """Joins a character to the piece before it, where they make a listed word: 幼儿园 (nursery), 中兴 (ZTE).

    Two characters that are no function words are left for `_with_names`, since they may be part of a longer name.
    """
    words = pieces[:1]
    for piece in pieces[1:]:
        before = words[-1]
        is_listed = len(piece) == 1 and min(before + piece) >= _FIRST_HAN and listed_frequency(before + piece, language)
        if is_listed and not (_is_loose(piece, language) if _is_loose(before, language) else _is_word(piece, language)):
            words[-1] += piece
        else:
            words.append(piece)
    return words


def _is_loose(piece: str, language: str) -> bool:
    """Whether it is a single character, and no function word."""
    return len(piece) == 1 and piece >= _FIRST_HAN and listed_frequency(piece, language) < FUNCTION_WORD_FREQUENCY


def _with_names(pieces: list[str], language: str) -> list[str]:
    words: list[str] = []
    loose: list[str] = []
    for are_loose, group in groupby(pieces, lambda piece: _is_loose(piece, language)):
        stretch = list(group)
        if are_loose:
            loose = stretch
            continue
        # The dictionary may have taken the rest of a name for an obscure word.
        if len(loose) == 1 and not _is_word(loose[0], language) and _is_obscure(stretch[0], language):
            loose += stretch.pop(0)
        words += _joined(loose, language) + stretch
        loose = []
    return words + _joined(loose, language)


def _is_word(character: str, language: str) -> bool:
    return listed_frequency(character, language) >= _WORD_BY_ITSELF


def _is_obscure(piece: str, language: str) -> bool:
    return len(piece) == 2 and min(piece) >= _FIRST_HAN and not listed_frequency(piece, language)


def _joined(characters: list[str], language: str) -> list[str]:
    """Loose characters as the words that the language's list has, and names."""
    if len(characters) < 2:
        return characters
    text, words = "".join(characters), []
    start = at = 0
    while at < len(text):
        ends = range(min(len(text), at + _LONGEST_NAME), at + 1, -1)
        end = next((end for end in ends if listed_frequency(text[at:end], language)), 0)
        # Four or five characters are often one foreign name, in which two make a word by chance.
        if end and (end - at > 2 or len(text) not in (4, 5)):
            words += [*_name_in(text[start:at], language), text[at:end]]
            start = at = end
        else:
            at += 1
    return words + _name_in(text[start:], language)


def _name_in(text: str, language: str) -> list[str]:
    start, end = 0, len(text)
    while end - start > 2 and _is_word(text[end - 1], language):
        end -= 1
    while end - start > 2 and _is_word(text[start], language):
        start += 1
    name = text[start:end]
    if not 2 <= len(name) <= _LONGEST_NAME or all(_is_word(character, language) for character in name):
        return list(text)
    return [*text[:start], name, *text[end:]]
