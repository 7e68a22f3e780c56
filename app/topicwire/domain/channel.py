"""A way to reach people that the operator has set up, and what is sent along it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Channel:
    """`service` says what it leads to, such as ntfy or E-Mail. Its URL is never shown."""

    name: str
    service: str


@dataclass(frozen=True, slots=True)
class Letter:
    """Plain text. An email gets `html` in place of `text`, if there is any."""

    title: str
    text: str
    html: str | None = None
