"""A piece of news, as the detector takes it."""

from datetime import UTC, datetime
from typing import Any, Self

import orjson
import xxhash
from pydantic import BaseModel, Field, SkipValidation, model_validator

MAX_ID_LENGTH = 2048
# Placeholders such as 9999-12-31 would overflow in another zone, so they stop just short of the calendar's ends.
EARLIEST = datetime(1, 1, 3, tzinfo=UTC)
LATEST = datetime(9999, 12, 29, tzinfo=UTC)


def mended(text: str) -> str:
    """Replace lone surrogates, which a text cut in the middle of an emoji ends with, and UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Document(BaseModel):
    """A news item. It needs a title or a text; HTML in either is fine."""

    id: str = Field(
        default="",
        max_length=MAX_ID_LENGTH,
        description="Unique in its stream. Default: the URL, else a hash of title, text, source and date.",
    )
    title: str = ""
    text: str = ""
    published_at: datetime | None = Field(default=None, description="Without a zone, it is in the stream's.")
    source: str | None = Field(default=None, description="The outlet. Default: the URL's host.")
    url: str | None = None
    language: str | None = Field(default=None, description="An ISO 639-1 code. Default: the stream's, or detected.")
    metadata: Any = Field(default=None, description="Returned as given.")
    # Checked only by a stream that uses it: release 0.1.0 ignored this field, whatever it held.
    embedding: SkipValidation[list[float] | None] = Field(
        default=None, repr=False, description="Its vector, on a stream whose `encoder` is `given`. It is not returned."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.title.strip() or self.text.strip()):
            raise ValueError("a document needs a title or a text")
        for name in ("title", "text", "source", "url", "language"):
            if (given := getattr(self, name)) and (whole := mended(given)) != given:
                setattr(self, name, whole)
        self.id = self.id or self._default_id()
        return self

    def _default_id(self) -> str:
        if self.url and len(self.url) <= MAX_ID_LENGTH:
            return self.url
        moment = self.published_at
        # One instant spelled in two zones is one date.
        date = moment.timestamp() if moment and moment.tzinfo else moment
        return xxhash.xxh3_128_hexdigest(orjson.dumps(self.url or [self.title, self.text, self.source, date]))


def stored_fields(document: Document) -> dict[str, Any]:
    """All but the embedding, which only the detector's window keeps."""
    fields = vars(document).copy()
    del fields["embedding"]
    return fields
