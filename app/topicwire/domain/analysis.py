"""What an analyst may ask for, and what an analysis gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from topicwire.domain.language import LanguageChoice
from topicwire.domain.settings import StreamSettings

AnalysisModel = Literal["lda", "hyplda", "tot", "lynda", "dpm", "vmf", "spk"]
Interval = Literal["hour", "day", "week", "month", "year"]
LinkWeighting = Literal["plain", "model", "tfidf"]
TableName = Literal["topics", "trends", "documents", "words"]

PARTITION_MODELS = ("dpm", "vmf", "spk")
MOST_TOPICS = 1000
MOST_STOP_WORDS = 20_000
LINK_THRESHOLD = 0.15


class AnalysisError(ValueError):
    """The documents and options allow no analysis. The message names the cause, and trying again will not help."""


class AnalysisOptions(BaseModel):
    """The defaults need no tuning. An option that the model has no use for is ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: AnalysisModel = Field(default="lynda", description="`tot` and `lynda` use the documents' times.")
    topics: Annotated[int, Field(ge=1, le=MOST_TOPICS)] | Literal["auto"] | None = Field(
        default=None, description="How many topics, or `auto` to compare several. Default: chosen from the documents."
    )
    since: datetime | None = Field(default=None, description="Only documents published at or after this time.")
    until: datetime | None = Field(default=None, description="Only documents published before this time.")
    iterations: int | None = Field(
        default=None, ge=1, le=100_000, description="Sweeps, or the most steps of a partition. Default: the model's."
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="The same seed and threads give the same result.")
    threads: int = Field(default=1, ge=1, le=32, description="Threads for lda, hyplda, tot and lynda.")
    language: LanguageChoice = Field(default="auto", description="A code such as `en`, `eng` or `en-GB`, or `auto`.")
    timezone: str = Field(default="UTC", description="An IANA zone: where days begin, and dates without a zone.")
    interval: Interval | None = Field(default=None, description="The trends' bins. Default: what suits the period.")
    alpha: float | None = Field(
        default=None,
        ge=1e-4,
        le=100,
        description="The prior on a document's topics. Default: 0.5, less for short texts.",
    )
    beta: float = Field(default=0.01, ge=1e-4, le=100, description="The prior on a topic's words.")
    tot_cap: float = Field(default=2, ge=1, le=50, description="The limit on the parameters of TOT's Beta densities.")
    compress_gaps: bool = Field(default=True, description="Whether tot and lynda shorten spells without documents.")
    soft: bool = Field(default=True, description="Whether dpm and vmf share a document among topics.")
    kappa: float | None = Field(default=None, gt=0, le=1e6, description="vMF's concentration. Default: estimated.")
    bursty_words: bool = Field(default=False, description="Whether dpm, vmf and spk use only the bursty words.")
    stop_words: tuple[Annotated[str, Field(max_length=200)], ...] = Field(
        default=(), max_length=MOST_STOP_WORDS, description="Words to leave out, in any inflection or case."
    )
    min_documents: int | None = Field(
        default=None, ge=1, description="Keep words that so many documents use. Default: 2, or 1 in a small corpus."
    )
    max_share: float = Field(default=1, gt=0, le=1, description="Leave out words that a larger share of documents use.")
    phrases: bool = Field(default=False, description="Whether a phrase such as White House counts as one word.")
    drop_repeats: bool = Field(default=True, description="Whether boilerplate and copies are left out of the fit.")
    drop_everyday_words: bool = Field(default=True, description="Whether words such as think and get are left out.")

    @field_validator("topics", mode="wrap")
    @classmethod
    def _number_or_auto(cls, value: object, validate: Callable[[object], Any]) -> Any:
        """One message, where pydantic would give one for each type."""
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(f"expected a whole number from 1 to {MOST_TOPICS}, or auto") from None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        return StreamSettings.model_validate({"timezone": name}).timezone

    @model_validator(mode="after")
    def _period_runs_forward(self) -> Self:
        if self.since and self.until and self.seconds_of(self.since) >= self.seconds_of(self.until):
            raise ValueError("since must be before until")
        return self

    @property
    def given_topics(self) -> int | None:
        return self.topics if isinstance(self.topics, int) else None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def seconds_of(self, moment: datetime) -> float:
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).timestamp()


@dataclass(frozen=True, slots=True)
class ScoredDocument:
    """A document that is typical of a topic, or linked to another. `score` is at most 1."""

    id: str
    headline: str
    published_at: datetime | None
    score: float


@dataclass(frozen=True, slots=True)
class TrendBin:
    """A topic's documents in the bin that begins at `start`, and their share of all in that bin.

    A document that is a third about the topic counts as a third.
    """

    start: datetime
    documents: float
    share: float


@dataclass(frozen=True, slots=True)
class TopicPrior:
    """What the model assumed or fitted. `peak` is the prior's own, which need not be the observed one.

    `parameters` has `alpha` for `dirichlet`; `alpha`, `a` and `b` for `beta` (TOT); and `height`, `centre` and `width`
    for `gaussian` (LYNDA), on a time axis that runs from 0 to 1.
    """

    kind: Literal["dirichlet", "beta", "gaussian"]
    parameters: dict[str, float]
    peak: datetime | None = None


@dataclass(frozen=True, slots=True)
class AnalysisTopic:
    """A theme. Topics are numbered from 0, largest first. `size` is in documents, and `coherence` from -1 to 1."""

    id: int
    label: str
    words: list[str]
    word_weights: list[float]
    size: float
    share: float
    coherence: float
    typical_documents: list[ScoredDocument]
    trend: list[TrendBin]
    peak: datetime | None
    prior: TopicPrior | None


@dataclass(frozen=True, slots=True)
class TracePoint:
    """The log-likelihood per token after an iteration; for a partition, its objective per document."""

    iteration: int
    log_likelihood: float


@dataclass(frozen=True, slots=True)
class TopicTrial:
    """How well a number of topics did in the comparison of `auto`. A lower `perplexity` is better."""

    topics: int
    perplexity: float
    coherence: float
    is_chosen: bool


@dataclass(frozen=True, slots=True)
class LeftOut:
    """What the model was not fitted on. `copies` counts documents, and the others count uses of words."""

    copies: int = 0
    boilerplate: int = 0
    everyday_words: int = 0


@dataclass(frozen=True, slots=True)
class AnalysisSummary:
    """All of a result that does not grow with the number of documents."""

    model: AnalysisModel
    seed: int
    documents: int
    tokens: int
    vocabulary: int
    iterations: int
    first_published: datetime | None
    last_published: datetime | None
    interval: Interval | None
    warnings: list[str]
    trace: list[TracePoint]
    topics: list[AnalysisTopic]
    left_out: LeftOut = LeftOut()
    trials: list[TopicTrial] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class TopicWeight:
    topic: int
    weight: float


@dataclass(frozen=True, slots=True)
class DocumentMixture:
    """A document's main topics, heaviest first. It has none if it has no usable word."""

    id: str
    headline: str
    published_at: datetime | None
    topics: list[TopicWeight]


@dataclass(frozen=True, slots=True)
class InferredMixture:
    """The main topics of a document that the analysis has not seen. Without a known word it has none."""

    id: str
    known_words: int
    topics: list[TopicWeight]
