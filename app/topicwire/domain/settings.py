"""What a user may choose for a stream."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from topicwire.domain.language import LanguageChoice

ModelName = Literal[
    "dpm", "dpm-printed", "single-link", "single-link-all", "incre-mean", "spk", "vmf", "vmf-printed", "lda"
]
FallbackName = Literal["single-link", "vmf", "none"]

STREAM_NAME_PATTERN = r"[a-z0-9][a-z0-9_-]{0,63}"

LONGEST_SOURCE = 100
_MOST_ALIASES = 1000
_Source = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_SOURCE, pattern=r"\S")]

# Stored terms, days and scores would mean something else under other values.
FIXED_ONCE_THERE_IS_DATA = ("model", "language", "timezone")


class StreamSettings(BaseModel):
    """The settings of one stream. The defaults need no tuning."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: ModelName = Field(default="dpm", description="The online model that assigns documents.")
    fallback: FallbackName = Field(default="single-link", description="Decides when DPM has nothing to go on.")
    threshold: float | None = Field(
        default=None, ge=0, le=1, description="A topic starts when novelty exceeds it. Default: the model's own."
    )
    window_days: int = Field(default=7, ge=1, le=365, description="A topic is archived after this many quiet days.")
    revive_days: int = Field(default=60, ge=0, le=3650, description="How long an archived topic can come back.")
    language: LanguageChoice = Field(default="auto", description="A code such as `en`, `eng` or `en-GB`, or `auto`.")
    timezone: str = Field(default="UTC", description="An IANA zone: where days begin, and dates without a zone.")
    recluster: bool = Field(default=True, description="Whether to re-cluster the window every night.")
    confirm_sources: int = Field(default=2, ge=1, le=1000, description="Sources needed for `topic.confirmed`.")
    source_aliases: dict[_Source, _Source] = Field(
        default={}, max_length=_MOST_ALIASES, description="Pairs of names or hosts that count as one source."
    )
    encoder: str = Field(
        default="none",
        min_length=1,
        max_length=1000,
        description="Matches by meaning too: `none`, `given`, `multilingual`, or one that the operator set up.",
    )
    retention_days: int | None = Field(
        default=None, ge=1, le=36500, description="How long documents are kept. Default: for ever."
    )
    event_retention_days: int = Field(default=30, ge=1, le=36500, description="How long events are kept.")

    @model_validator(mode="before")
    @classmethod
    def _has_no_granularity(cls, values: Any) -> Any:
        if isinstance(values, dict) and "granularity" in values:
            cause = ValueError("this setting is gone: a topic is one event, and storylines take the place of `broad`")
            # Raised in this form so that the error names the field.
            raise ValidationError.from_exception_data(
                cls.__name__,
                [
                    {
                        "type": "value_error",
                        "loc": ("granularity",),
                        "input": values["granularity"],
                        "ctx": {"error": cause},
                    }
                ],
            )
        return values

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("not an IANA time zone, such as Europe/Oslo") from None
        return name

    @field_validator("encoder")
    @classmethod
    def _model_can_use_it(cls, name: str, info: ValidationInfo) -> str:
        if name != "none" and info.data.get("model", "dpm") != "dpm":
            raise ValueError("only the model dpm uses an encoder")
        return name

    @field_validator("retention_days")
    @classmethod
    def _covers_window(cls, days: int | None, info: ValidationInfo) -> int | None:
        if days is not None and days < (window := info.data.get("window_days", 0)):
            raise ValueError(f"must be at least window_days ({window})")
        return days

    def __hash__(self) -> int:
        # Pydantic's own would fail on the aliases, since a dictionary has no hash.
        return hash(tuple(value for name, value in self if name != "source_aliases"))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
