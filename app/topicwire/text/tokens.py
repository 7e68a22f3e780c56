"""A word as the compiled loops see it."""

import struct

import numpy as np

# `key` is a hash of the stem, or 0 for a function word. `form` indexes `Lexicon.forms`.
# `commonness` is ten times log10 of the word's count in a billion words of its language.
TOKEN = np.dtype([("key", "<i8"), ("form", "<i4"), ("commonness", "<i2"), ("shape", "<i2")])
# UNCASED is for a word whose first letter cannot show whether it is a name.
LOWER, CAPITALISED, NUMBER, BREAK, UNCASED = range(5)

pack_token = struct.Struct("<qihh").pack
FUNCTION_WORD = pack_token(0, 0, 0, LOWER)
SENTENCE_BREAK = pack_token(0, 0, 0, BREAK)
