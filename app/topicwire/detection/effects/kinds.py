"""The kinds of effect. A journal of these rebuilds a detector without deciding anything again.

Their names and fields are part of the stored format. A new field needs a default, for the entries that lack it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records
from topicwire.detection.timing import Arrival
from topicwire.text.embedding import NO_VECTOR, Packed


@dataclass(frozen=True, slots=True)
class Filed:
    """A document enters a topic, which starts if it does not exist. `terms` are weightiest first."""

    id: str
    time: float
    arrival: Arrival
    headline: str
    has_body: bool
    language: str
    source: str | None
    duplicate_of: str | None
    topic_id: str
    forms: list[str]
    terms: Records
    fingerprints: NDArray[np.int64]
    # The key of its `Credit`. Format 1 had only the source.
    credit: str | None = None
    source_name: str = ""  # as it was written
    is_late: bool = False
    # What templates are learnt from. See `text/template.py`.
    origins: list[int] = field(default_factory=list)
    outline: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    embedding: Packed = field(default_factory=NO_VECTOR.copy)
    # Only with an encoder's first vector in the stream: those of its reference texts. Earlier vectors are dropped.
    references: Packed = field(default_factory=NO_VECTOR.copy)
    # Where the topic starts, if it is new. None is a storyline of its own.
    storyline_id: str | None = None
    # See `Prepared`.
    remnant: str | None = None


@dataclass(frozen=True, slots=True)
class Revised:
    """A document's new version takes the place of the old one, in the same topic. The old one is here only as hashes.

    `keys` are the old version's terms, and `lost_keys` those that its topic is not known to have elsewhere.
    """

    id: str
    topic_id: str
    time: float
    headline: str
    has_body: bool
    language: str
    source: str | None
    credit: str | None
    old_credit: str | None
    forms: list[str]
    terms: Records
    fingerprints: NDArray[np.int64]
    keys: NDArray[np.int64]
    lost_keys: NDArray[np.int64]
    source_name: str = ""
    embedding: Packed = field(default_factory=NO_VECTOR.copy)
    old_language: str | None = None
    remnant: str | None = None


@dataclass(frozen=True, slots=True)
class Redated:
    """A document counts at another time from now on, in the same topic. The stream's clock does not hear of it."""

    id: str
    topic_id: str
    old_time: float
    time: float


@dataclass(frozen=True, slots=True)
class Described:
    """A topic that has no document in the window gets new words."""

    topic_id: str
    label: str
    keywords: list[str]
    headline: str
    headline_id: str | None = None


@dataclass(frozen=True, slots=True)
class Embedded:
    """A document gets the vector that it had to be decided without. The fields are as in `Filed`."""

    id: str
    embedding: Packed
    references: Packed


@dataclass(frozen=True, slots=True)
class Retitled:
    """A document's headline was corrected. Only format 1 wrote this."""

    id: str
    headline: str


@dataclass(frozen=True, slots=True)
class Advanced:
    """Time passed without documents. A time behind the clock turns it back, after a wrong wall clock."""

    time: float


@dataclass(frozen=True, slots=True)
class Configured:
    """The stream's settings changed. Before format 3, a new window or `confirm_sources` waited for the next change."""

    settings: dict[str, Any]
    at_once: bool = False


@dataclass(frozen=True, slots=True)
class Tuned:
    """The stream gets weights of its own, as the fields of `TunedWeights`. None goes back to the shipped ones."""

    weights: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Merged:
    """Topics become one, as far as editors allow. The largest survives. Only format 1 has `by_editor`."""

    topic_ids: list[str]
    by_editor: bool = False


@dataclass(frozen=True, slots=True)
class Split:
    """Documents leave a topic for a new one, as far as editors allow. Only format 1 has `by_editor`."""

    topic_id: str
    new_topic_id: str
    document_ids: list[str]
    by_editor: bool = False
    # Whether the part is a later story that the topic had hidden, and so has never been announced.
    is_news: bool = False
    keeps_storyline: bool = True  # Always False before format 3


@dataclass(frozen=True, slots=True)
class Joined:
    """An editor merged topics."""

    topic_ids: list[str]


@dataclass(frozen=True, slots=True)
class Parted:
    """An editor split a topic. They chose the documents that leave, or else those that stay."""

    topic_id: str
    new_topic_id: str
    document_ids: list[str]
    are_chosen: bool
    keeps_storyline: bool = True  # False before format 3


@dataclass(frozen=True, slots=True)
class Regrouped:
    """Corrections of format 1 become constraints. Loading cannot do it: the journal must replay as it first ran."""


@dataclass(frozen=True, slots=True)
class Tied:
    """Each topic of a stream that an older release made broad has its documents tied, so that nights leave it whole."""


@dataclass(frozen=True, slots=True)
class Linked:
    """The model puts topics in a storyline, or with None together in a new one, as far as editors allow.

    If they are all of a storyline's topics that it may move, that storyline is merged into the other as a whole.
    """

    topic_ids: list[str]
    storyline_id: str | None


@dataclass(frozen=True, slots=True)
class Placed:
    """An editor moved a topic to a storyline, or with None to stand alone."""

    topic_id: str
    storyline_id: str | None


@dataclass(frozen=True, slots=True)
class Titled:
    """An editor gave a topic a title, or with None took it away."""

    topic_id: str
    title: str | None


@dataclass(frozen=True, slots=True)
class Moved:
    """Documents go to another topic."""

    topic_id: str
    from_topic_id: str
    document_ids: list[str]


@dataclass(frozen=True, slots=True)
class Reviewed:
    """The nightly step has seen this many of the stream's documents."""

    documents: int


@dataclass(frozen=True, slots=True)
class Erased:
    """A document is deleted. Its headline and terms are here only as hashes. `source` is the key of its `Credit`."""

    id: str
    topic_id: str
    time: float
    source: str | None
    headline_hash: str
    keys: NDArray[np.int64]
    language: str | None = None


Effect = (
    Filed
    | Revised
    | Redated
    | Embedded
    | Described
    | Retitled
    | Advanced
    | Configured
    | Tuned
    | Merged
    | Split
    | Joined
    | Parted
    | Regrouped
    | Tied
    | Linked
    | Placed
    | Titled
    | Moved
    | Reviewed
    | Erased
)
