"""Editors' corrections as examples.

A topic that an editor has merged or split is taken to be one whole story, as it stands now. The documents up to the
last correction are replayed, and those of any other topic count as other stories. With an encoder, only the window's
documents are replayed: the others have lost their vectors, and would teach that words must do the encoder's work.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from topicwire.archive.archive import Archive
from topicwire.archive.corrections import Correction, read_corrections
from topicwire.archive.documents import last_positions, read_documents
from topicwire.archive.view import View, batches
from topicwire.detection.engine import Engine
from topicwire.domain.digests import id_digest
from topicwire.domain.document import Document
from topicwire.domain.stored_document import StoredDocument
from topicwire.evaluation.fitting.recording import Post
from topicwire.evaluation.tuning.examples import CannotTune, Examples
from topicwire.service.writing.replica import Replica
from topicwire.store.streams import StreamRecord
from topicwire.text.embedding import NO_EMBEDDING, Embedding
from topicwire.text.prepared import Languages, prepare

FEWEST_CORRECTIONS = 5
MOST_DOCUMENTS = 10_000

# Far more than the detector reads, even of a web page. The rest would only fill the memory.
_MOST_CHARACTERS = 50_000
_AT_ONCE = 64


async def read_examples(archive: Archive, stream: StreamRecord) -> Examples:
    """Raises `CannotTune` if the corrections are too few, or contradict each other."""
    corrections = await archive.read(stream, read_corrections)
    if len(corrections) < FEWEST_CORRECTIONS:
        raise CannotTune(_too_few(len(corrections)))
    positions = await archive.read(stream, last_positions, corrections[-1].made_at, MOST_DOCUMENTS)
    embeddings = None
    if stream.settings.encoder != "none":
        embeddings = await Replica(archive, stream.name).consult(_embeddings_in_window, 0)
    posts: list[Post] = []
    topics: dict[str, str] = {}
    dated, languages = None, Languages(stream.settings.language)
    for part in batches(positions, _AT_ONCE):
        for stored in await archive.read(stream, _read, part):
            embedding = NO_EMBEDDING if embeddings is None else embeddings.get(stored.id)
            if stored.current_topic_id and embedding is not None:
                dated, topics[stored.id] = stored.published_at or dated, stored.current_topic_id
                prepared = prepare(_document(stored), languages, stored.feed_id)._replace(embedding=embedding)
                posts.append(Post(prepared, stored.received_at, dated))
    return Examples(
        posts, topics, corrected_topics(corrections, {id_digest(id): topic for id, topic in topics.items()})
    )


def corrected_topics(corrections: Sequence[Correction], topics: Mapping[str, str]) -> set[str]:
    """The topics that corrections have led to. `topics` has each document's by digest, unless it is gone or too old."""
    found: set[str] = set()
    standing = reversed_later = 0
    for correction in corrections:
        one, other = (Counter(topics[digest] for digest in side if digest in topics) for side in correction.sides)
        if not (one and other):
            continue
        if correction.is_merge == bool(shared := one.keys() & other.keys()):
            standing += 1
            found |= shared or {side.most_common(1)[0][0] for side in (one, other)}
        else:
            reversed_later += 1
    if standing + reversed_later < FEWEST_CORRECTIONS:
        unusable = len(corrections) - standing - reversed_later
        raise CannotTune(f"{_too_few(len(corrections) - unusable)}, and {unusable} whose documents are gone or too old")
    # A correction that only takes back another is no lesson either.
    if standing - reversed_later < FEWEST_CORRECTIONS:
        raise CannotTune(
            f"the corrections contradict each other: {reversed_later} of {standing + reversed_later} were reversed by "
            f"later ones, and tuning needs {FEWEST_CORRECTIONS} besides those and their reversals"
        )
    return found


def _read(view: View, positions: list[int]) -> list[StoredDocument]:
    return list(read_documents(view, positions, StoredDocument))


def _embeddings_in_window(engine: Engine) -> dict[str, Embedding] | None:
    """By document id. None if no document has come with a vector."""
    embeddings, rows = engine.state.embeddings, engine.state.rows_by_id
    if embeddings is None:
        return None
    vectors = {id: embeddings.vectors[row] for id, row in rows.items() if row < len(embeddings.vectors)}
    found = {id: Embedding(vector, embeddings.references) for id, vector in vectors.items() if vector.any()}
    return dict.fromkeys(rows, NO_EMBEDDING) | found


def _too_few(count: int) -> str:
    return f"too few corrections: tuning needs {FEWEST_CORRECTIONS} merges or splits, and has {count}"


def _document(stored: StoredDocument) -> Document:
    return Document(
        id=stored.id,
        title=stored.title,
        text=stored.text.lstrip()[:_MOST_CHARACTERS],
        published_at=stored.published_at,
        source=stored.source,
        url=stored.url,
        language=stored.language,
    )
