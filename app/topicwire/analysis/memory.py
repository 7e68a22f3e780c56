"""How much memory an analysis takes."""

from dataclasses import dataclass

from topicwire.analysis.defaults import most_topics
from topicwire.domain.analysis import AnalysisError, AnalysisOptions

# In bytes. The base is for the interpreter, the compiler and the word lists. A cell is one value of a `Table`.
_BASE = 400_000_000
_PER_TOKEN = 26
_PER_TOKEN_WITH_PHRASES = 60
_PER_DOCUMENT = 900
_PER_WORD = 500
_PER_CELL = 20
_CHARACTERS_A_TOKEN = 9
_CHARACTERS_A_DOCUMENT = 3000
_MOST_TOKENS = 2_000_000_000


def estimate_memory(options: AnalysisOptions, documents: int, characters: int | None = None) -> int:
    """The peak size in bytes of a process that runs the analysis, on the high side.

    `characters` is the length of all titles and texts. Without it, the documents are taken to be full articles.
    """
    tokens = (documents * _CHARACTERS_A_DOCUMENT if characters is None else characters) // _CHARACTERS_A_TOKEN
    # Heaps' law: the vocabulary grows as the square root of the tokens. The factor is high, as news has many names.
    return _needed(options, documents, tokens, min(tokens, int(50 * tokens**0.5)))


@dataclass(frozen=True, slots=True)
class MemoryLimit:
    """Stops the reading as soon as what has been read is too much to analyse."""

    options: AnalysisOptions
    limit: int | None

    def check(self, documents: int, tokens: int, words: int) -> None:
        if tokens > _MOST_TOKENS:
            raise AnalysisError(f"an analysis takes at most {_MOST_TOKENS:,} words: choose a shorter period")
        if self.limit is not None and _needed(self.options, documents, tokens, words) > self.limit:
            raise AnalysisError(
                f"the analysis would need more than the limit of {self.limit / 1e6:,.0f} MB of memory:"
                " choose a shorter period or fewer topics"
            )


def _needed(options: AnalysisOptions, documents: int, tokens: int, words: int) -> int:
    cells = (documents + words) * (most_topics(options, documents) + 32)
    per_token = _PER_TOKEN_WITH_PHRASES if options.phrases else _PER_TOKEN
    return _BASE + tokens * per_token + documents * _PER_DOCUMENT + words * _PER_WORD + cells * _PER_CELL
