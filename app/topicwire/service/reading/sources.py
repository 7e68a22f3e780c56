"""Which outlet each of some documents is from, by the rules that count a topic's sources."""

from collections import Counter
from collections.abc import Iterable, Mapping

from topicwire.detection.state.outlets import Outlets
from topicwire.domain.stored_document import ListedDocument
from topicwire.text.source import UNNAMED_SOURCE, credit_of


def number_outlets(keys: Iterable[str], aliases: Mapping[str, str]) -> dict[str, int]:
    """The same number for the credits of one outlet, by their keys. Those that show no outlet are left out."""
    outlets, named = Outlets(), sorted({*keys} - {UNNAMED_SOURCE})
    for key in named:
        outlets.learn(key)
    return outlets.number(named, aliases)


def count_sources(originals: Mapping[str, int], numbers: Mapping[str, int]) -> int:
    """`originals` counts each credit's documents, copies aside. One that names no source is a source of its own."""
    named = {numbers[key] for key, count in originals.items() if count and key in numbers}
    return len(named) + originals.get(UNNAMED_SOURCE, 0)


def count_sources_of(documents: Iterable[ListedDocument], aliases: Mapping[str, str]) -> int:
    originals = Counter(credit_of(document).key for document in documents if not document.duplicate_of)
    return count_sources(originals, number_outlets(originals, aliases))
