"""A picture for a topic. A storyline has that of its main topic."""

from collections.abc import Iterable, Sequence

from topicwire.archive.documents import first_image, read_documents
from topicwire.archive.topics import read_topic
from topicwire.archive.view import View
from topicwire.domain.digests import id_digest
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic

_MOST_TRIED = 10


def read_pictures(
    view: View, topics: Sequence[Topic], at_hand: Iterable[ListedDocument] | None = None
) -> dict[str, str]:
    """By topic, for those that have one: that of the headline's document, or else the first among its first documents.

    A caller that has read the headlines' documents already gives them as `at_hand`.
    """
    if at_hand is None:
        at_hand = read_documents(
            view, [id_digest(one.headline_id) for one in topics if one.headline_id], ListedDocument
        )
    images = {(one.current_topic_id, one.id): one.image for one in at_hand}

    def picture(topic: Topic) -> str | None:
        headline = topic.id, topic.headline_id or ""
        has_others = topic.document_count > (headline in images)
        return images.get(headline) or (first_image(view, topic.id, _MOST_TRIED) if has_others else None)

    return {topic.id: image for topic in topics if (image := picture(topic))}


def read_picture(view: View, topic_id: str) -> str | None:
    return read_pictures(view, [read_topic(view, topic_id)]).get(topic_id)
