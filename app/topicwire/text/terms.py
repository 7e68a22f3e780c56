"""Tokens to a document's terms and sentences."""

import numpy as np
from numpy.typing import NDArray

from topicwire.text.compiled import compiled
from topicwire.text.tokens import BREAK, CAPITALISED, LOWER, NUMBER, UNCASED

# `position` is that of the first use, in content words after the headline, which is all at 0.
# `case` is 1 or -1 if the middle of a sentence has shown it with or without a capital, else 0.
TERM = np.dtype(
    [("key", "<i8"), ("count", "<u2"), ("position", "<u2"), ("commonness", "u1"), ("kind", "u1"), ("case", "i1")]
)
# A hash of the sentence's content words, how many they are, and its place among the tokens.
SENTENCE = np.dtype([("key", "<i8"), ("words", "<i4"), ("start", "<i4"), ("end", "<i4")])

# A rare word or a number may name something; a proper name is known by its capital.
# Where there are no capitals, a word that is rarer still is taken for a name.
# A proper name that directly follows another is a later part of the same name, as in "Ingrid Solvang".
PLAIN, RARE, PROPER, LATER_PART = range(4)

SHORTEST_SENTENCE = 4
# Under three uses in a million words.
_RARE = 35
_RARE_AS_A_NAME = 30
# A first word has its capital anyway. Unless it is an everyday one, it is often what the headline is about.
_EVERYDAY = 50


@compiled
def count_terms(headline: NDArray[np.void], body: NDArray[np.void]) -> tuple[NDArray[np.void], NDArray[np.int32]]:
    """Each distinct term in order of first use, and the form in which it is best shown."""
    tokens = len(headline) + len(body)
    terms = np.zeros(tokens, TERM)
    forms = np.zeros(tokens, np.int32)
    capitals = np.zeros(tokens, np.int32)
    size = 16
    while size < 2 * tokens:
        size *= 2
    places = np.full(size, -1, np.int32)
    before = np.full(tokens, -1, np.int32)  # the term that stood just before each one's first use
    distinct, position, place, last = 0, 0, -1, -1
    opens_sentence = True
    is_sentence_case = _is_sentence_case(headline)
    for i in range(tokens):
        in_body = i >= len(headline)
        token = body[i - len(headline)] if in_body else headline[i]
        if token["key"] != 0:
            position += in_body
            cell = token["key"] & (size - 1)
            while places[cell] >= 0 and terms[places[cell]]["key"] != token["key"]:
                cell = (cell + 1) & (size - 1)
            if places[cell] < 0:
                places[cell] = distinct
                term = terms[distinct]
                term["key"], term["position"], term["commonness"] = token["key"], position, token["commonness"]
                term["kind"] = _kind_by_look(
                    token["shape"],
                    token["commonness"],
                    is_sentence_case and not in_body and (i > 0 or token["commonness"] < _EVERYDAY),
                )
                forms[distinct], before[distinct] = token["form"], last if i != len(headline) else -1
                distinct += 1
            place = places[cell]
            terms[place]["count"] += 1
            # The middle of a sentence is the best evidence of how a word is written.
            if in_body and not opens_sentence and token["shape"] in (LOWER, CAPITALISED):
                if capitals[place] == 0:
                    forms[place] = token["form"]
                capitals[place] += 1 if token["shape"] == CAPITALISED else -1
                terms[place]["kind"] = PROPER if capitals[place] > 0 else PLAIN
                terms[place]["case"] = 1 if capitals[place] > 0 else -1
        opens_sentence = token["shape"] == BREAK or not in_body
        last = place if token["key"] != 0 else -1
    for i in range(distinct):
        if terms[i]["kind"] == PROPER and before[i] >= 0 and terms[before[i]]["kind"] >= PROPER:
            terms[i]["kind"] = LATER_PART
    return terms[:distinct], forms[:distinct]


@compiled
def _is_sentence_case(headline: NDArray[np.void]) -> bool:
    for token in headline:  # noqa: SIM110
        if token["key"] != 0 and token["shape"] in (LOWER, UNCASED):
            return True
    return False


@compiled
def _kind_by_look(shape: int, commonness: int, capital_tells: bool) -> int:
    if shape == CAPITALISED and (capital_tells or commonness < _RARE):
        return PROPER
    if shape == UNCASED and commonness < _RARE_AS_A_NAME:
        return PROPER
    return RARE if shape == NUMBER or commonness < _RARE else PLAIN


@compiled
def find_sentences(tokens: NDArray[np.void]) -> NDArray[np.void]:
    """The sentences that are long enough not to recur by chance."""
    sentences = np.zeros(len(tokens) // SHORTEST_SENTENCE + 1, SENTENCE)
    found = start = words = key = 0
    for i in range(len(tokens) + 1):
        if i == len(tokens) or tokens[i]["shape"] == BREAK:
            if words >= SHORTEST_SENTENCE:
                sentence = sentences[found]
                sentence["key"], sentence["words"], sentence["start"], sentence["end"] = key | 1, words, start, i
                found += 1
            start, words, key = i + 1, 0, 0
        elif tokens[i]["key"] != 0:
            key = (key ^ (key >> 29)) * 1_000_003 + tokens[i]["key"]
            words += 1
    return sentences[:found]
