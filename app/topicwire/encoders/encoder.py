"""What every encoder offers, and the texts that it is given."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel, ConfigDict

from topicwire.domain.document import Document
from topicwire.text.markup import plain_text

# The headline and the lead say what happened. More text costs time, and makes stories of one kind look alike.
MOST_CHARACTERS = 400
_MOST_MARKUP = 20_000

# Invented and unrelated. Their vectors are the background of a stream that is too new to have its own.
REFERENCE_TEXTS = (
    "Parliament delays its vote on the pension reform",
    "Central bank holds interest rates as prices cool",
    "Late goal sends the home side into the cup final",
    "Heavy rain floods villages in the south",
    "Researchers find a new kind of deep-sea coral",
    "Police arrest two men after a jewellery robbery",
    "Phone maker recalls chargers that overheat",
    "Film festival opens with a silent comedy",
    "Hospitals report a rise in winter infections",
    "Ceasefire talks resume in the border region",
    "Airline orders forty planes and adds new routes",
    "Teachers protest against larger classes",
    "Court overturns the mayor's ban on street markets",
    "Singer cancels her tour after losing her voice",
    "Farmers expect the smallest wheat harvest in years",
    "Opposition leader resigns after an election defeat",
)


class EncoderError(Exception):
    """An encoder failed, and may work later. The message is fit for any caller, so it names no address or key."""

    def __init__(self, cause: str, retry_seconds: float = 0) -> None:
        super().__init__(cause)
        self.retry_seconds = retry_seconds


class UnusableEncoder(EncoderError, ValueError):
    """It will not work until someone changes the set-up. The message says how."""


class EncoderModel(BaseModel):
    """`prompt` is put before every text, for a model that was trained with one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    prompt: str = ""


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Sequence[object]:
        """For each text, a list of numbers that is not yet checked, or None if it is refused. Raises `EncoderError`."""


def text_to_encode(document: Document) -> str:
    """
    >>> text_to_encode(Document(title="Ferry aground", text="<p>All 212 on board are safe.</p>"))
    'Ferry aground All 212 on board are safe.'
    """
    title, text = (plain_text(part[:_MOST_MARKUP])[: 2 * MOST_CHARACTERS] for part in (document.title, document.text))
    # Servers refuse a whole batch for one empty text.
    return " ".join(f"{title} {text}".split())[:MOST_CHARACTERS] or "-"
