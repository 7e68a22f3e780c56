"""What a feed repeats is not its story: finding the template around a document's own words.

A feed wraps its items in a title prefix, a date, a footer, a block of points and comments. No list could name them all,
so they are learnt from the items themselves, from the second one on.

1. The title is cut into *segments* at marks such as ":" and "|", and the start and end of the body into sentences.
2. A segment's *outline* is the hashes of its neighbouring words, with all numbers alike, so dates and counts match.
3. A stream remembers the outlines of the last documents of each *origin*: each feed, each source, and the whole stream.
4. A segment is template if earlier documents had most of it and were about something else. Those are its *witnesses*.

The last condition keeps a wire copy whole, and keeps the subject in "Skarvik ferry: tugs arrive".
A template that is only a part of a title's segment is the job of `affixes.py`.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, cast

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.text.compiled import compiled
from topicwire.text.tokens import BREAK, NUMBER

# `start` and `end` are among the title's tokens or the body's. Its outline begins at `first`, and has `words` + 1
# hashes.
SEGMENT = np.dtype([("start", "<i4"), ("end", "<i4"), ("first", "<i4"), ("words", "<i4"), ("in_title", "?")])
Hashes = NDArray[np.int32]

WHOLE_STREAM = 0

_TITLE_BREAK = re.compile(r"\s+(?:[|–—·•»/-]|::?)\s+|:\s+|[：｜】]|(?<=\])\s+|\s+(?=\[)")
_SIGN_OF_A_BREAK = re.compile(r"[|–—·•»/:：｜】\[\]-]")
_MOST_TITLE_SEGMENTS = 6
_EDGE_TOKENS = 60
_LONGEST_SEGMENT = 30
_OUTLET_REACH = 80
# Of each origin. A witness is one bit of a 64-bit number, and a document has up to three origins.
_REMEMBERED_DOCUMENTS = 20
_REMEMBERED_HASHES = 600
_MOST_ORIGINS = 4000
_SIEVE = 2**13

_REPEATED_SHARE = 0.6
_SAME_STORY_SHARE = 0.3
_FEWEST_OWN_WORDS = 3
_FEWEST_OWN_WORDS_UNTITLED = 10
# A segment of a title needs so many words times witnesses: a long prefix is seen at once, and "Oslo:" takes three.
_PROOF_FROM_ITS_ORIGIN, _PROOF_FROM_THE_LATEST, _PROOF_FROM_THE_STREAM = 3, 5, 9
_LATEST = 0b111
# Among the titles that share a start or an end, so many may lack it.
_MOST_MISSES = 2
_STREAM = (1 << _REMEMBERED_DOCUMENTS) - 1
# Each starts the hashes of one kind of place, so that a title's prefix is never matched with another's subject.
_FIRST, _LATER, _WHOLE_TITLE, _BODY, _SUBJECT = cast(list[int], np.arange(1, 6))
# NumPy's, as a kernel is compiled again for each Python constant.
_ZERO = cast(int, np.int64(0))
_OF_TITLE, _OF_BODY = cast(list[bool], np.array([True, False]))


class Outline(NamedTuple):
    """A document's segments. `spans` are those of the title's segments, in characters.

    `hashes` has the segments' outlines, and then one for each word of the title. The first `kept` are remembered.
    """

    segments: NDArray[np.void]
    hashes: Hashes
    kept: int
    title: str
    spans: list[tuple[int, int]]


def title_spans(title: str) -> list[tuple[int, int]]:
    """
    >>> title_spans("[Coast] Ferry aground | 17 March")
    [(0, 7), (8, 21), (24, 32)]
    """
    if not _SIGN_OF_A_BREAK.search(title):  # ten times as quick to find out
        return [(0, len(title))]
    breaks = [edge for found in islice(_TITLE_BREAK.finditer(title), _MOST_TITLE_SEGMENTS - 1) for edge in found.span()]
    return list(zip([0, *breaks[1::2]], [*breaks[::2], len(title)], strict=True))


def without_echo(text: str, title: str, spans: list[tuple[int, int]], outlet: str | None) -> str:
    """A text without its repeats of the title, and of the outlet's name just after one.

    >>> without_echo("Tugs reach the ferry  Coastal Post", "Tugs reach the ferry", [(0, 20)], "Coastal Post").strip()
    ''
    """
    for echo in [title] if len(spans) == 1 else dict.fromkeys([title, *[title[start:end] for start, end in spans]]):
        if echo.count(" ") >= _FEWEST_OWN_WORDS and echo in text:
            before, _, after = text.partition(echo)
            if outlet and len(outlet) > _FEWEST_OWN_WORDS and outlet in after[:_OUTLET_REACH]:
                after = after.replace(outlet, "\n", 1)
            text = f"{before}\n{after}".replace(echo, "\n")
    return text


class Findings(NamedTuple):
    """`in_title` and `in_body` say which tokens are left without the template's segments.

    `first` and `last` are the first and the last of the title's segments that are left, or -1.
    `runs` say how many words the latest titles shared with the start of the one, and with the end of the other:
    by the end, the origin and the title, newest first. It is empty if they shared hardly any.
    """

    in_title: NDArray[np.bool_]
    in_body: NDArray[np.bool_]
    has_template: bool
    first: int
    last: int
    runs: NDArray[np.int64]


class Templates:
    """The outlines of each origin's last documents, newest first. A negative number, made of its id, leads each one."""

    def __init__(self) -> None:
        self.by_origin: dict[int, Hashes] = {}

    def remember(self, document_id: str, origins: list[int], hashes: Hashes) -> None:
        by_origin, mark = self.by_origin, np.array([_mark(document_id)], np.int32)
        for origin in (WHOLE_STREAM, *origins):
            room = _REMEMBERED_HASHES * (3 if origin == WHOLE_STREAM else 1) - 1 - len(hashes)
            # Taken out and put back, so that the origins stay in the order of their last documents.
            by_origin[origin] = np.concatenate((mark, hashes, by_origin.pop(origin, _NO_HASHES)[:room]))
        while len(self.by_origin) > _MOST_ORIGINS:
            del self.by_origin[next(iter(self.by_origin))]

    def find(
        self, document_id: str, origins: list[int], outline: Outline, title: NDArray[np.void], body: NDArray[np.void]
    ) -> Findings | None:
        """None if a document has no sign of a template. An edit is not compared with its first version."""
        get, (first, second, *_) = self.by_origin.get, (*origins, -1, -1)
        memories = get(WHOLE_STREAM, _NO_HASHES), get(first, _NO_HASHES), get(second, _NO_HASHES)
        found = _examine(outline.segments, outline.hashes, title, body, *memories, _mark(document_id))
        return found and Findings(*found)


_NO_HASHES = np.zeros(0, np.int32)


@lru_cache(maxsize=_MOST_ORIGINS)
def origin_of(kind: str, name: str) -> int:
    return xxhash.xxh3_64_intdigest(f"{kind}\n{name}".encode()) >> 1 or 1


def _mark(document_id: str) -> int:
    return -1 - (xxhash.xxh32_intdigest(document_id.encode()) >> 1)


@compiled
def write_outline(
    title: NDArray[np.void], ends: NDArray[np.int64], body: NDArray[np.void], segments: NDArray[np.void], hashes: Hashes
) -> tuple[int, int, int]:
    """Returns how many segments and hashes it wrote, and how many of those are to be kept.

    `ends` says at which of the title's tokens each of its spans ends. Each array needs room for one item more than
    there are `ends` and tokens, where the title's count twice.
    """
    count = used = start = _ZERO
    for i, given_end in enumerate(ends):
        end = max(start, min(given_end, len(title)))
        place = _WHOLE_TITLE if len(ends) == 1 else _FIRST if i == 0 else _LATER
        used = _add_segment(segments[count], hashes, used, title, start, end, place)
        count, start = count + 1, end
    start = words = _ZERO
    for i in range(len(body) + 1):
        if i == len(body) or body[i]["shape"] == BREAK:
            if 0 < words <= _LONGEST_SEGMENT and (start < _EDGE_TOKENS or i > len(body) - _EDGE_TOKENS):
                used = _add_segment(segments[count], hashes, used, body, start, i, _BODY)
                count += 1
            start, words = i + 1, 0
        else:
            words += body[i]["key"] != 0
    outlines = used
    for token in title:
        hashes[used] = _hash(_SUBJECT, token["key"], _ZERO)
        used += 1
    # Only a title that is in one piece is known to be all subject.
    return count, used, used if len(ends) == 1 else outlines


@compiled
def _add_segment(
    segment: np.void, hashes: Hashes, used: int, tokens: NDArray[np.void], start: int, end: int, place: int
) -> int:
    segment["start"], segment["end"], segment["first"], segment["in_title"] = start, end, used, place != _BODY
    before = segment["words"] = _ZERO
    for token in tokens[start:end]:
        if token["key"] != 0:
            word = 1 if token["shape"] == NUMBER else token["key"]
            hashes[used], before = _hash(place, before, word), word
            used, segment["words"] = used + 1, segment["words"] + 1
    hashes[used] = _hash(place, before, _ZERO)
    return used + 1


@compiled
def _hash(place: int, one: int, other: int) -> int:
    return (((one + place) * 0x2545F4914F6CDD1D + other) * 0x2545F4914F6CDD1D >> 33) & 0x7FFFFFFF


@compiled
def _examine(
    segments: NDArray[np.void],
    hashes: Hashes,
    title: NDArray[np.void],
    body: NDArray[np.void],
    of_stream: Hashes,
    of_origin: Hashes,
    of_other_origin: Hashes,
    own_mark: int,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], bool, int, int, NDArray[np.int64]] | None:
    """The fields of `Findings`, if there are any."""
    memories = of_stream, of_origin, of_other_origin
    is_template = _find(segments, hashes, title, body, memories, own_mark)
    in_title, in_body = np.ones(len(title), np.bool_), np.ones(len(body), np.bool_)
    first = last = -1
    opening = ending = title[:0]
    for i, segment in enumerate(segments):
        if len(is_template) and is_template[i]:
            for token in range(segment["start"], segment["end"]):
                (in_title if segment["in_title"] else in_body)[token] = False
        elif segment["in_title"]:
            last, ending = i, title[segment["start"] : segment["end"]]
            if first < 0:
                first, opening = last, ending
    runs = _runs(opening, ending, memories, own_mark)
    return (in_title, in_body, len(is_template) > 0, first, last, runs) if len(is_template) or len(runs) else None


@compiled
def _find(
    segments: NDArray[np.void],
    hashes: Hashes,
    title: NDArray[np.void],
    body: NDArray[np.void],
    memories: tuple[Hashes, Hashes, Hashes],
    own_mark: int,
) -> NDArray[np.bool_]:
    """Empty if nothing is template."""
    holders = _holders(hashes, memories, own_mark)
    witnesses = np.zeros(len(segments), np.int64)
    is_template, is_repeated = np.zeros(len(segments), np.bool_), np.zeros(len(segments), np.bool_)
    for i, segment in enumerate(segments):
        witnesses[i] = _repeaters(holders[segment["first"] : segment["first"] + segment["words"] + 1])
        is_repeated[i] = witnesses[i] != 0
    if not is_repeated.any():
        return is_template[:0]
    own_body = _own_words(segments, is_repeated, body, _OF_BODY)
    for i, segment in enumerate(segments):
        if segment["in_title"] and _is_proven(witnesses[i], segment["words"]):
            is_template[i] = not _is_subject(segment, title, body, holders[len(holders) - len(title) :])
    subject = _own_words(segments, is_template, title, _OF_TITLE)
    if len(subject) < _FEWEST_OWN_WORDS and len(own_body) < 2 * _FEWEST_OWN_WORDS:
        is_template = np.zeros(len(segments), np.bool_)
        subject = _own_words(segments, is_template, title, _OF_TITLE)
    if not len(subject):
        # Without a title, "RT @someone" or a short comment is too little to say that the rest is template.
        subject = own_body[:_FEWEST_OWN_WORDS_UNTITLED]
        if len(subject) < (_FEWEST_OWN_WORDS if is_template.any() else _FEWEST_OWN_WORDS_UNTITLED):
            return is_template[:0]
    others = ~_on_the_same_story(segments, witnesses, body, subject)
    for i, segment in enumerate(segments):
        is_template[i] |= not segment["in_title"] and witnesses[i] & others != 0
    return is_template if is_template.any() else is_template[:0]


@compiled
def _runs(
    first: NDArray[np.void], last: NDArray[np.void], memories: tuple[Hashes, Hashes, Hashes], own_mark: int
) -> NDArray[np.int64]:
    runs, longest = np.zeros((2, len(memories), _REMEMBERED_DOCUMENTS), np.int64), 0
    for side, tokens in enumerate((first, last)):
        for nth, memory in enumerate(memories):
            start = count = misses = 0
            while start < len(memory) and count < _REMEMBERED_DOCUMENTS and misses <= _MOST_MISSES:
                end = start + 1
                while end < len(memory) and memory[end] >= 0:
                    end += 1
                run = _run(tokens, side == 1, memory[start:end])
                # A title that is all the same is a copy, and shows nothing.
                if run >= 0 and memory[start] != own_mark:
                    runs[side, nth, count], longest = run, max(longest, run)
                    count += 1
                    misses += run < 2
                start = end
    return runs if longest >= 2 else runs[:0]


@compiled
def _run(tokens: NDArray[np.void], is_backwards: bool, hashes: Hashes) -> int:
    """How many words, from one end, a segment of another title had too. -1 if it had them all."""
    neighbour = count = 0
    for i in range(len(tokens)):
        token = tokens[len(tokens) - 1 - i if is_backwards else i]
        if token["key"] != 0:
            word = 1 if token["shape"] == NUMBER else token["key"]
            one, other = (word, neighbour) if is_backwards else (neighbour, word)
            is_held = False
            for place in (_FIRST, _LATER, _WHOLE_TITLE):
                wanted = _hash(place, one, other)
                for value in hashes:
                    is_held |= value == wanted
            if not is_held:
                return count
            neighbour, count = word, count + 1
    return -1 if count else 0


@compiled
def _holders(hashes: Hashes, memories: tuple[Hashes, Hashes, Hashes], own_mark: int) -> NDArray[np.int64]:
    """For each hash, a bit for each remembered document that had it."""
    size = 64
    while size < 4 * len(hashes):
        size *= 2
    table, bits, cells = np.full(size, -1, np.int32), np.zeros(size, np.int64), np.empty(len(hashes), np.int64)
    # Nearly all remembered hashes are not this document's, and one look in here tells so.
    may_be_own = np.zeros(_SIEVE, np.bool_)
    for i, value in enumerate(hashes):
        cells[i], may_be_own[value & (_SIEVE - 1)] = _cell(table, value), True
        table[cells[i]] = value
    for nth, memory in enumerate(memories):
        documents = bit = 0
        for value in memory:
            if value >= 0:
                if may_be_own[value & (_SIEVE - 1)]:
                    bits[_cell(table, value)] |= bit
            elif documents == _REMEMBERED_DOCUMENTS:
                break
            else:
                bit = 0 if value == own_mark else 1 << (nth * _REMEMBERED_DOCUMENTS + documents)
                documents += 1
    for i in range(len(cells)):
        cells[i] = bits[cells[i]]
    return cells


@compiled
def _cell(table: Hashes, value: int) -> int:
    cell = value & (len(table) - 1)
    while table[cell] >= 0 and table[cell] != value:
        cell = (cell + 1) & (len(table) - 1)
    return cell


@compiled
def _repeaters(holders: NDArray[np.int64]) -> int:
    """The documents that had most of a segment's words, each next to one of the same neighbours."""
    anyone = found = 0
    for bits in holders:
        anyone |= bits
    while anyone and len(holders) > 1:
        bit, words = anyone & -anyone, 0
        for i in range(len(holders) - 1):
            words += (holders[i] | holders[i + 1]) & bit != 0
        found, anyone = found | bit * (words >= _REPEATED_SHARE * (len(holders) - 1)), anyone ^ bit
    return found


@compiled
def _is_proven(witnesses: int, words: int) -> bool:
    own = max(_count(witnesses >> _REMEMBERED_DOCUMENTS & _STREAM), _count(witnesses >> 2 * _REMEMBERED_DOCUMENTS))
    return (
        words * own >= _PROOF_FROM_ITS_ORIGIN
        or words * _count(witnesses & _LATEST) >= _PROOF_FROM_THE_LATEST
        or words * _count(witnesses & _STREAM) >= _PROOF_FROM_THE_STREAM
    )


@compiled
def _count(bits: int) -> int:
    count = 0
    while bits:
        count, bits = count + 1, bits & (bits - 1)
    return count


@compiled
def _is_subject(
    segment: np.void, title: NDArray[np.void], body: NDArray[np.void], title_holders: NDArray[np.int64]
) -> bool:
    """Whether half of a title segment's words are in the text's opening, or in other documents' plain titles."""
    is_whole = segment["end"] - segment["start"] == len(title)
    used = 0
    for i in range(segment["start"], segment["end"]):
        if title[i]["key"] != 0 and title[i]["shape"] != NUMBER:
            used += (title_holders[i] != 0 and not is_whole) or _has(body[:_EDGE_TOKENS], title[i]["key"])
    return bool(2 * used >= segment["words"])


@compiled
def _own_words(
    segments: NDArray[np.void], is_left_out: NDArray[np.bool_], tokens: NDArray[np.void], in_title: bool
) -> NDArray[np.int64]:
    """The keys of the title's or the body's words, without numbers and without some segments."""
    keys = np.empty(len(tokens), np.int64)
    for i, token in enumerate(tokens):
        keys[i] = token["key"] * (token["shape"] != NUMBER)
    for i, segment in enumerate(segments):
        if is_left_out[i] and segment["in_title"] == in_title:
            for place in range(segment["start"], segment["end"]):
                keys[place] = 0
    count = 0
    for key in keys:
        keys[count] = key
        count += key != 0
    return keys[:count]


@compiled
def _on_the_same_story(
    segments: NDArray[np.void], witnesses: NDArray[np.int64], body: NDArray[np.void], subject: NDArray[np.int64]
) -> int:
    """The documents whose repeated sentences are about this one's subject."""
    counts, found = np.zeros(3 * _REMEMBERED_DOCUMENTS, np.int64), 0
    for key in subject:
        having = 0
        for i, segment in enumerate(segments):
            if witnesses[i] and not segment["in_title"] and _has(body[segment["start"] : segment["end"]], key):
                having |= witnesses[i]
        for bit in range(len(counts)):
            counts[bit] += having >> bit & 1
            found |= (counts[bit] >= max(_SAME_STORY_SHARE * len(subject), min(2, len(subject)))) << bit
    return found


@compiled
def _has(tokens: NDArray[np.void], key: int) -> bool:
    found = False
    for token in tokens:
        found |= token["key"] == key
    return found
