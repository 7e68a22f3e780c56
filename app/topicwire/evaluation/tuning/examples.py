"""What a tuning learns from: a stretch of a stream, in which some stories are known."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from topicwire.evaluation.fitting.recording import Post

FOLDS = 3


class CannotTune(ValueError):
    """The message is for the user."""


@dataclass(frozen=True, slots=True)
class Examples:
    """`labels` gives the story of each document whose story is known, by id.

    Only `stories` are learnt from and scored. Any other label says just that its documents are not in those.
    """

    posts: Sequence[Post]
    labels: Mapping[str, str]
    stories: Collection[str]

    @property
    def has_embeddings(self) -> bool:
        return any(len(post.prepared.embedding.vector) for post in self.posts)

    def folds(self) -> list[frozenset[str]]:
        """The stories in `FOLDS` parts, with about as many documents in each."""
        folds: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
        for story, size in Counter(label for label in self.labels.values() if label in self.stories).most_common():
            min(folds, key=Counter.total)[story] = size
        return [frozenset(fold) for fold in folds]
