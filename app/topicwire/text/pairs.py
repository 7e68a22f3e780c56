"""Text as stored format 1 read it: scripts without spaces were cut into overlapping pairs of characters."""

from topicwire.text.lexicon import Lexicon
from topicwire.text.prepared import Prepared, prepare
from topicwire.text.usage import FUNCTION_WORD_FREQUENCY, listed_frequency
from topicwire.text.words import character_pairs, has_unspaced


class _PairLexicon(Lexicon):
    def _cut(self, run: str) -> list[str]:
        return character_pairs(run)

    def _is_function_word(self, spelling: str, language: str) -> bool:
        if has_unspaced(spelling):
            return len(spelling) < 2 or listed_frequency(spelling, language) >= FUNCTION_WORD_FREQUENCY
        return super()._is_function_word(spelling, language)

    def _simplifies(self, language: str) -> bool:
        return False


def in_pairs(prepared: Prepared) -> Prepared | None:
    """The document read in pairs, or None if that makes no difference."""
    if not has_unspaced("".join(prepared.forms)):
        return None
    return prepare(prepared.document, prepared.assumed, prepared.feed_id, _PairLexicon)
