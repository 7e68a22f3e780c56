"""What is known of a topic besides the vectors of its documents."""

from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from msgspec import Struct, field, msgpack, structs

from topicwire.detection.state.clock import DAY, HOUR
from topicwire.detection.state.constraints import Group
from topicwire.detection.state.counts import count_down, count_up, heat_of, is_recount_due, move_counts, source_count_of
from topicwire.detection.state.table import PINNED, Register
from topicwire.domain.topic import (
    Headline,
    LanguageCount,
    SourceCount,
    TimelineBin,
    Topic,
    TopicStatus,
    trend_at,
    under_title,
)
from topicwire.text.source import Credit

_LONGEST_HOURLY_TIMELINE = 3 * DAY
_MOST_LISTED_SOURCES = 100
# Every zone in use begins its days on a quarter of an hour.
_QUARTER = HOUR // 4
# The mark of a topic that its dates may archive.
LATE = 4


@dataclass(slots=True)
class Alias:
    """A merged topic, kept while all its documents are in the window, so that an editor can undo the merge.

    `filed` is the number of the stream's documents at the merge.
    """

    id: str
    merged_into: str
    first_seen: float
    last_seen: float
    filed: int
    document_ids: list[str]

    def is_mostly_in(self, document_ids: set[str]) -> bool:
        return 2 * len(document_ids.intersection(self.document_ids)) > len(self.document_ids)


class TopicState(Struct, array_like=True, gc=False):
    """A topic's running totals over all its documents, also those that have left the window."""

    id: str
    number: int
    first_seen: float
    last_seen: float
    status: TopicStatus = "active"
    merged_into: str | None = None
    documents: int = 0
    confirmed: bool = False
    groups: list[Group] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    # Format 1's corrections, until `Regrouped`: whether it was edited, and the topics that it was parted from.
    is_edited: bool = False
    apart: list[str] = field(default_factory=list)
    label: str = ""
    keywords: list[str] = field(default_factory=list)
    headline: str = ""
    headline_id: str | None = None
    described_at: int = 0
    # Documents by the key of their `Credit`, and the outlets that those make: None until they are counted.
    sources: dict[str, int] = field(default_factory=dict)
    outlets: int | None = None
    # By the same keys: a name as it was written, and a number that is the same for keys of one outlet.
    source_names: dict[str, str] = field(default_factory=dict)
    outlet_numbers: dict[str, int] = field(default_factory=dict)
    # Documents by the hour since 1970, and by its quarter. Format 1 counted only hours, so `quarters` may lack some.
    hours: dict[int, int] = field(default_factory=dict)
    quarters: dict[int, int] = field(default_factory=dict)
    # Late documents stay in the window from their arrival, so that a backlog clusters. Their topic ages by its dates.
    has_late_documents: bool = False
    # Documents by language. Format 1 did not count them, so those that had left its window are missing.
    languages: dict[str, int] = field(default_factory=dict)
    # By language. `describe` makes them again from the window.
    headlines: dict[str, Headline] = field(default_factory=dict)
    # Its own id, unless it is told otherwise.
    storyline_id: str = ""
    # True while no storyline has ever had this topic's id.
    is_id_unused: bool = False
    # Whether an editor chose its storyline.
    is_placed: bool = False
    # An editor's move gives the topic a number, and those that it left the negative. The model keeps the two apart.
    sides: tuple[int, ...] = ()
    # Merged storylines that had only this topic. Their ids lead to wherever it goes.
    former_storylines: tuple[str, ...] = ()
    # An editor's. `label` and `headline` go on following the documents, for when it is taken away.
    title: str | None = None

    def __post_init__(self) -> None:
        self.storyline_id = self.storyline_id or self.id

    def add(self, time: float, source: str | None, name: str = "") -> None:
        self.documents += 1
        self.first_seen, self.last_seen = min(self.first_seen, time), max(self.last_seen, time)
        count_up(self.hours, int(time // HOUR))
        count_up(self.quarters, int(time // _QUARTER))
        if source is not None:
            count_up(self.sources, source)
            if name:
                self.source_names[source] = name
            if self.sources[source] == 1:
                self._note_change_of_sources()

    def remove(self, time: float, source: str | None) -> None:
        self.documents -= 1
        count_down(self.hours, int(time // HOUR))
        count_down(self.quarters, int(time // _QUARTER))
        if source is not None:
            count_down(self.sources, source)
            if source not in self.sources:
                self.source_names.pop(source, None)
                self.outlet_numbers.pop(source, None)
                self._note_change_of_sources()

    def add_language(self, language: str) -> None:
        count_up(self.languages, language)

    def remove_language(self, language: str | None) -> None:
        """Call it after `remove`."""
        if language is not None and language in self.languages:
            count_down(self.languages, language)
        elif sum(self.languages.values()) > self.documents:
            # An old document's language is guessed again, and the guess may have changed with the stream's usual one.
            count_down(self.languages, max(self.languages, key=self.languages.__getitem__))

    def _note_change_of_sources(self) -> None:
        if is_recount_due(self.sources):
            self.outlets = None

    def narrow(self, known_times: list[float]) -> None:
        """Correct `first_seen` and `last_seen` after a loss. Of documents before the window only the hour is known."""
        if self.hours:
            first, last = min(self.hours), max(self.hours)
            in_first, in_last = ([time for time in known_times if time // HOUR == hour] for hour in (first, last))
            is_first_known = len(in_first) >= self.hours[first]
            self.first_seen = min(in_first) if is_first_known else max(self.first_seen, float(first * HOUR))
            self.last_seen = max(in_last, default=max(self.first_seen, float(last * HOUR)))

    def absorb(self, other: "TopicState") -> None:
        """Take over another topic's totals, and leave it as an empty alias."""
        self.documents += other.documents
        self.first_seen, self.last_seen = min(self.first_seen, other.first_seen), max(self.last_seen, other.last_seen)
        self.confirmed, self.is_edited = self.confirmed or other.confirmed, self.is_edited or other.is_edited
        self.apart = [topic_id for topic_id in self.apart + other.apart if topic_id not in (self.id, other.id)]
        self.groups, self.aliases = self.groups + other.groups, self.aliases + other.aliases
        other.groups, other.aliases = [], []
        self.has_late_documents |= other.has_late_documents
        self.is_placed, self.sides = self.is_placed or other.is_placed, tuple(sorted({*self.sides, *other.sides}))
        self.former_storylines += other.former_storylines
        self.title, other.title = self.title or other.title, None
        move_counts(other.languages, self.languages)
        move_counts(other.hours, self.hours)
        move_counts(other.quarters, self.quarters)
        move_counts(other.sources, self.sources)
        self.source_names, other.source_names, other.headline_id = other.source_names | self.source_names, {}, None
        other.status, other.merged_into, other.documents = "merged", self.id, 0
        self.outlets = other.outlets = None
        # Its words would outlive the erasure of the documents that they came from.
        other.label, other.keywords, other.headline, other.headlines = "", [], "", {}

    @property
    def shown_label(self) -> str:
        return self.title or self.label

    @property
    def shown_headline(self) -> str:
        return self.title or self.headline

    @property
    def source_count(self) -> int:
        return source_count_of(self.sources, self.outlets, self.documents)

    @property
    def heat(self) -> float:
        return heat_of(self.hours)

    def summary(self, clock: float, zone: ZoneInfo) -> Topic:
        topic = Topic(
            id=self.id,
            status=self.status,
            merged_into=self.merged_into,
            label=self.label,
            keywords=list(self.keywords),
            headline=self.headline,
            document_count=self.documents,
            source_count=self.source_count,
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            trend=trend_at(self.heat, max(clock, self.last_seen)),
            timeline=self._timeline(zone),
            sources=self._source_counts(),
            headline_id=self.headline_id,
            languages=[LanguageCount(*pair) for pair in sorted(self.languages.items(), key=_largest_first)],
            headlines=dict(self.headlines) if len(self.languages) > 1 else {},
            storyline_id=self.storyline_id,
        )
        return under_title(topic, self.title)

    def _source_counts(self) -> list[SourceCount]:
        """An outlet goes by the name that most of its documents have."""
        names: dict[int | str, str] = {}
        counts: dict[str, int] = {}
        for key, count in sorted(self.sources.items(), key=lambda pair: (-pair[1], pair[0])):
            if name := self.source_names.get(key) or Credit.from_key(key).source:
                count_up(counts, names.setdefault(self.outlet_numbers.get(key, key), name), count)
        return [SourceCount(*pair) for pair in sorted(counts.items(), key=lambda pair: -pair[1])[:_MOST_LISTED_SOURCES]]

    def _timeline(self, zone: ZoneInfo) -> list[TimelineBin]:
        hours = sorted(self.hours.items())
        if self.last_seen - self.first_seen <= _LONGEST_HOURLY_TIMELINE:
            return [TimelineBin(datetime.fromtimestamp(hour * HOUR, UTC), count) for hour, count in hours]
        days: dict[datetime, int] = {}
        for hour, count in hours:
            # In India or Nepal midnight falls inside an hour, whose first quarters belong to the day before.
            day = _day_of((hour + 1) * HOUR - 1, zone)
            early = range(hour * HOUR // _QUARTER, int(day.timestamp() // _QUARTER))
            if before := min(count, sum(self.quarters.get(quarter, 0) for quarter in early)):
                count_up(days, _day_of(hour * HOUR, zone), before)
            count_up(days, day, count - before)
        return [TimelineBin(day.astimezone(UTC), count) for day, count in days.items() if count]


class Topics(Register[TopicState]):
    """By number, which is how rows and kernels name a topic. Those that editors have spoken of are pinned."""

    IN_USE = 8192
    _decoder = msgpack.Decoder(TopicState)

    def marks_of(self, item: TopicState) -> int:
        is_late = item.has_late_documents and item.status == "active"
        return (PINNED if item.groups or item.is_edited else 0) | (LATE if is_late else 0)

    def _bytes_of(self, item: TopicState) -> bytes:
        """Most topics have one text three times: as their label, their headline, and that of their one language."""
        if item.label == item.headline and item.headlines == _one_headline(item):
            return b"=" + super()._bytes_of(structs.replace(item, label="", headlines={}))
        return super()._bytes_of(item)

    def _item_in(self, packed: bytes) -> TopicState:
        topic = super()._item_in(packed.removeprefix(b"="))
        if packed.startswith(b"="):
            topic.label, topic.headlines = topic.headline, _one_headline(topic)
        return topic


def _one_headline(topic: TopicState) -> dict[str, Headline]:
    return dict.fromkeys(topic.languages, Headline(topic.headline, topic.headline_id or ""))


def _largest_first(pair: tuple[str, int]) -> tuple[int, str]:
    return -pair[1], pair[0]


def _day_of(time: float, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(time, zone).replace(hour=0, minute=0, second=0, fold=0)


def by_seniority(topics: list[TopicState]) -> list[TopicState]:
    """The first is the one that keeps its id in a merge: the largest, or else the oldest."""
    return sorted(topics, key=lambda topic: (-topic.documents, topic.first_seen))
