"""A piece of news, as the detector takes it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

import orjson
import xxhash
from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator, model_validator

from topicwire.domain.addresses import is_page, leaves_its_path
from topicwire.domain.credits import author_in, image_in
from topicwire.domain.field_names import USUAL_NAMES

MAX_ID_LENGTH = 2048
# Placeholders such as 9999-12-31 would overflow in another zone, so they stop just short of the calendar's ends.
EARLIEST = datetime(1, 1, 3, tzinfo=UTC)
LATEST = datetime(9999, 12, 29, tzinfo=UTC)
_HASH_LENGTH = 32
_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_OTHER_NAMES = {
    name: field
    for part, names in USUAL_NAMES.items()
    for name in names.split()
    if name != (field := "text" if part == "summary" else part) and part not in ("author", "image")
}


def mended(text: str) -> str:
    """Replace lone surrogates, which a text cut in the middle of an emoji ends with, and UTF-8 cannot hold."""
    try:
        text.encode("utf-32")  # the quickest way to find one
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


class Document(BaseModel):
    """A news item. It needs a title or a text; HTML in either is fine."""

    id: str = Field(
        default="",
        max_length=MAX_ID_LENGTH,
        description="Unique in its stream. Default: the URL if it is an article's, else a hash of the content.",
    )
    title: str = ""
    text: str = ""
    published_at: datetime | None = Field(default=None, description="Without a zone, it is in the stream's.")
    source: str | None = Field(default=None, description="The outlet. Default: the URL's host.")
    url: str | None = None
    language: str | None = Field(default=None, description="An ISO 639-1 code. Default: the stream's, or detected.")
    metadata: Any = Field(default=None, description="Returned as given.")
    embedding: list[_Number] | None = Field(
        default=None, repr=False, description="Its vector, on a stream whose `encoder` is `given`. It is not returned."
    )
    author: str | None = Field(default=None, description="Who wrote it. A list of names is joined.")
    image: str | None = Field(default=None, description="The URL of its picture. Only http and https are kept.")

    @field_validator("author", mode="before")
    @classmethod
    def _read_author(cls, given: object) -> str | None:
        return None if given is None else mended(author_in(given) or "") or None

    @field_validator("image", mode="before")
    @classmethod
    def _read_image(cls, given: object) -> str | None:
        return None if given is None else image_in(given)

    @field_validator("embedding", mode="wrap")
    @classmethod
    def _name_one_fault(cls, given: Any, check: ValidatorFunctionWrapHandler) -> Any:
        """Pydantic would name one for each of a thousand numbers."""
        try:
            return check(given)
        except ValidationError:
            raise ValueError("expected a list of numbers, with no NaN or null") from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_names(cls, given: Any) -> Any:
        """Unknown fields are ignored, but a text given as `body` must not be lost in silence."""
        for name in given.keys() & _OTHER_NAMES.keys() if isinstance(given, dict) else ():
            if given[name] and not given.get(_OTHER_NAMES[name]):
                raise ValueError(f"a Document has no field {name!r}: call it {_OTHER_NAMES[name]!r}")
        return given

    @model_validator(mode="after")
    def _complete(self) -> Self:
        fields = vars(self)
        if not (self.title.strip() or self.text.strip()):
            raise ValueError("a document needs a title or a text")
        for name in ("title", "text", "source", "url", "language"):
            if (given := fields[name]) and not given.isascii():
                fields[name] = mended(given)
        if not self.id:
            self.id = default_id(self)
        return self


def default_id(document: Document) -> str:
    url, moment = document.url, document.published_at
    if url and is_page(url):
        return url if len(url) <= MAX_ID_LENGTH and not leaves_its_path(url) else _hash(url)
    # One instant spelled in two zones is one date.
    date = moment.timestamp() if moment and moment.tzinfo else moment
    return _hash([document.title, document.text, document.source, date, *filter(None, [url])])


def former_id(document: Document) -> str | None:
    """The id that it had up to release 0.2.0, if that differs. Any link was then taken for an article's."""
    if not document.url or document.id == document.url:
        return None
    if document.id.startswith("feed:"):  # Its guid may have been this link.
        return None if is_page(document.url) else ":".join([*document.id.split(":")[:2], document.url])
    return document.url if len(document.id) == _HASH_LENGTH and document.id == default_id(document) else None


def _hash(value: object) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(value))


def stored_fields(document: Document) -> dict[str, Any]:
    """All but the embedding, which only the detector's window keeps. An empty author or image is in no fingerprint."""
    fields = vars(document).copy()
    del fields["embedding"]
    if fields["author"] is None:
        del fields["author"]
    if fields["image"] is None:
        del fields["image"]
    return fields
