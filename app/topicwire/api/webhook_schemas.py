"""The bodies that the webhook routes take."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator

from topicwire.api.parameters import Moment
from topicwire.domain.event import EventType
from topicwire.domain.webhook import DEFAULT_OVERLAP_SECONDS, WebhookFormat

_Url = Annotated[str, Field(max_length=2048, examples=["https://example.com/hook"])]


class WebhookRequest(BaseModel):
    """Give either `url` or `channel`."""

    model_config = ConfigDict(extra="forbid")

    url: _Url = ""
    channel: str | None = Field(default=None, min_length=1, max_length=64, description="A name from `/v1/channels`.")
    types: list[EventType] = Field(
        default=[],
        max_length=100,
        description="Only these. Default: all but `document.added`, `document.updated` and `storyline.changed`; "
        "for a chat or a channel, `topic.confirmed` and `watch.matched`.",
        examples=[["topic.confirmed"]],
    )
    watch_id: str | None = Field(
        default=None, min_length=1, max_length=64, description="Only this watch's alerts, and any other `types` named."
    )
    format: WebhookFormat = Field(
        default="event", description='`text` sends `{"text": ...}`, as Slack takes it, and `discord` Discord\'s form.'
    )
    max_age_seconds: int | None = Field(
        default=None,
        ge=1,
        le=10**10,
        strict=True,
        description="Events about older news are skipped. Default: none is; for a chat or a channel, six hours.",
    )
    min_sources: int | None = Field(
        default=None, ge=1, le=1000, strict=True, description="Confirm a topic when it has so many sources."
    )
    follow_ups: StrictBool = Field(default=True, description="Whether to send the confirmations of follow-ups.")
    enabled: StrictBool = Field(default=True, description="While it is false, events wait.")


class WebhookChanges(WebhookRequest):
    """Only the fields named are changed."""


class RotationRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    overlap_seconds: int = Field(
        default=DEFAULT_OVERLAP_SECONDS, ge=0, le=30 * 86400, strict=True, description="How long old secrets sign too."
    )


class ReplayRequest(BaseModel):
    """One of the two."""

    model_config = ConfigDict(extra="forbid")

    since: Moment | None = Field(default=None, description="The events from this time on that pass the filters.")
    event_ids: list[str] | None = Field(
        default=None, min_length=1, max_length=1000, description="These events, whatever the filters."
    )

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.since is None) == (self.event_ids is None):
            raise ValueError("give either since or event_ids")
        return self
