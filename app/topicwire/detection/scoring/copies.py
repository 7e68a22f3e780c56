"""Text that the stream has seen word for word: either the document is a copy, or the text is boilerplate.

The headline tells which. A wire copy's repeated body is about its headline; a cookie notice is not. The same title
with the same text, or nearly all of it, is a copy whatever they say.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import ABSENT, KeyTable, Records, cell_of
from topicwire.text.compiled import compiled
from topicwire.text.prepared import Prepared

# Less than this is a stock phrase, and does no harm.
_FEWEST_REPEATED_WORDS = 8
_COPY_SHARE = 0.75
_COPY_SHARE_UNDER_ONE_HEADLINE = 0.5
_SURE_COPY_SHARE = 0.9
_RELEVANT_SHARE = 0.4
_STAND_IN_HEADLINE_WORDS = 10
_FEWEST_HEADLINE_WORDS = 3
_COMMONEST = 70
_NAME_COMMONNESS = 40


class Screening(NamedTuple):
    """`body` is free of boilerplate. The rows are those of earlier documents, or ABSENT."""

    body: Records
    fingerprints: NDArray[np.int64]
    same_body_row: int
    same_headline_row: int

    @property
    def has_body(self) -> bool:
        return _content_words(self.body) > 0


def screen(prepared: Prepared, seen: KeyTable) -> Screening:
    """Compare a document's sentences and headline with those seen, which map to the latest row that had them."""
    keys = prepared.headline_key, prepared.whole_key
    return Screening(*_screen(prepared.title, prepared.body, prepared.sentences, seen.cells, *keys))


@compiled
def _screen(
    title: Records, body: Records, sentences: Records, cells: Records, headline: int, whole: int
) -> tuple[Records, NDArray[np.int64], int, int]:
    """The fields of a `Screening`."""
    fingerprints = np.full(len(sentences) + 1 + (whole != 0), whole, np.int64)
    fingerprints[len(sentences)] = headline
    is_repeated = np.zeros(len(body), np.bool_)
    repeated_words = all_words = lead = 0
    likeliest_row = ABSENT
    for i in range(len(sentences)):
        sentence = sentences[i]
        fingerprints[i] = sentence["key"]
        cell = cells[cell_of(cells, sentence["key"])]
        all_words += sentence["words"]
        if cell["key"] != 0:
            is_repeated[sentence["start"] : sentence["end"]] = True
            repeated_words += sentence["words"]
            # A running majority vote for the row that most of the text comes from.
            lead += sentence["words"] if cell["value"] == likeliest_row else -sentence["words"]
            if lead < 0:
                likeliest_row, lead = cell["value"], -lead
    cell = cells[cell_of(cells, headline)]
    is_telling = _content_words(title if len(title) else body) >= _FEWEST_HEADLINE_WORDS
    same_headline_row = cell["value"] if cell["key"] != 0 and is_telling else ABSENT
    copy_share = _COPY_SHARE_UNDER_ONE_HEADLINE if same_headline_row == likeliest_row else _COPY_SHARE
    is_mostly_repeated = repeated_words > 0 and repeated_words >= copy_share * all_words
    cell = cells[cell_of(cells, whole)]
    same_row = cell["value"] if whole != 0 and cell["key"] != 0 else ABSENT
    if repeated_words < _FEWEST_REPEATED_WORDS and not is_mostly_repeated:
        return body.copy(), fingerprints, same_row, same_headline_row
    is_sure = same_headline_row == likeliest_row and repeated_words >= _SURE_COPY_SHARE * all_words
    if not (is_sure or _is_about(title, body, is_repeated)):
        return body[~is_repeated], fingerprints, same_row, same_headline_row
    is_copy = is_mostly_repeated and same_row == ABSENT
    return body.copy(), fingerprints, likeliest_row if is_copy else same_row, same_headline_row


@compiled
def _content_words(tokens: Records) -> int:
    words = 0
    for token in tokens:
        words += token["key"] != 0
    return words


@compiled
def _is_about(title: Records, body: Records, is_repeated: NDArray[np.bool_]) -> bool:
    """Whether the repeated text is about the title or, without one, about the first words of the rest."""
    has_title = _content_words(title) > 0
    subject = title if has_title else body[~is_repeated]
    covered = total = words = 0
    for token in subject:
        if token["key"] == 0 or (words >= _STAND_IN_HEADLINE_WORDS and not has_title):
            continue
        in_repeated = in_rest = False
        for i in range(len(body)):
            if body[i]["key"] == token["key"]:
                in_repeated, in_rest = in_repeated or is_repeated[i], in_rest or not is_repeated[i]
        # The same template with another company or town in it.
        if has_title and in_rest and not in_repeated and token["commonness"] < _NAME_COMMONNESS:
            return False
        rarity = max(_COMMONEST - token["commonness"], 1)
        covered, total, words = covered + rarity * in_repeated, total + rarity, words + 1
    # Without a title, "RT @someone" or a dateline is too little to say that the rest is boilerplate.
    return covered >= _RELEVANT_SHARE * total or (not has_title and words < _STAND_IN_HEADLINE_WORDS)
