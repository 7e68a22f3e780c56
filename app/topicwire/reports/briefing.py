"""A briefing for people: as Markdown, or as HTML for an email. Articles' words stay text in both."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topicwire.domain.briefing import Briefing, BriefingItem
from topicwire.domain.document import EARLIEST, LATEST
from topicwire.reports.rendering import render

_LONGEST_NAME = 80


class _Link(NamedTuple):
    text: str
    url: str | None


class _Story(NamedTuple):
    """`quotes` are passages, each with its source. `others` may be titles, so a comma cannot part them."""

    headline: _Link
    facts: str
    quotes: list[tuple[str, _Link]]
    others: list[_Link]


def write_markdown(briefing: Briefing) -> str:
    return _written("briefing.md", briefing)


def write_html(briefing: Briefing) -> str:
    return _written("briefing.html", briefing)


def _written(template: str, briefing: Briefing) -> str:
    return render(template, title=_title(briefing), overview=_overview(briefing), sections=_sections(briefing))


def _title(briefing: Briefing) -> str:
    return f"Briefing: {briefing.subject} in {briefing.stream}" if briefing.subject else f"Briefing: {briefing.stream}"


def _overview(briefing: Briefing) -> str:
    since, until = (_local(time, briefing) for time in (briefing.since, briefing.until))
    period = f"From {_day(since)} {since:%H:%M} to {_day(until)} {until:%H:%M} ({briefing.timezone})."
    shown, total = len(briefing.items), _count(briefing.total, "story", "stories")
    stories = "No stories." if not shown else f"{total}." if shown == briefing.total else f"{shown} of {total}."
    return f"{period} {stories}{'' if briefing.is_complete else ' More may match.'}"


def _sections(briefing: Briefing) -> Iterator[tuple[str, list[_Story]]]:
    """The section with the leading story comes first."""
    for is_new in dict.fromkeys(item.is_new for item in briefing.items):
        stories = [_story(item, briefing) for item in briefing.items if item.is_new == is_new]
        yield "New" if is_new else "Continuing", stories


def _story(item: BriefingItem, briefing: Briefing) -> _Story:
    facts = f"{_count(item.period_document_count, 'article', 'articles')}"
    facts += f" from {item.period_source_count:,} sources" if item.period_source_count > 1 else ""
    if not item.is_new:
        facts += f"; {item.document_count:,} in all since {_day(_local(item.first_seen, briefing))}"
    elif item.period_source_count > 1 and item.first_document and item.first_document.source:
        facts += f"; first in {item.first_document.source[:_LONGEST_NAME]}"
    quotes = [(quote.text, _source(quote.source, quote.url)) for quote in item.summary or ()]
    quoted = {quote.document_id for quote in item.summary or ()}
    if (match := item.match) and not any(_shows_match(text, item) for text, _ in quotes):
        quotes.append((match.snippet, _source(match.source, match.url)))
        quoted.add(match.id)
    # One source's articles can only be told apart by their titles.
    others = [
        _source(one.source, one.url) if item.period_source_count > 1 and one.source else _Link(one.title, one.url)
        for one in item.articles
        if one.id not in quoted and (one.title != item.headline or (item.period_source_count > 1 and one.source))
    ]
    named = {source.text for _, source in quotes}
    others = list({other.text: other for other in others if other.text and other.text not in named}.values())
    return _Story(_Link(item.headline or item.label, item.url), f"{facts}.", quotes, others)


def _shows_match(text: str, item: BriefingItem) -> bool:
    """Whether a sentence has the words that the story was found by."""
    found = [item.match.snippet[start:end] for start, end in item.match.highlights] if item.match else []
    return all(word.casefold() in text.casefold() for word in found)


def _source(name: str | None, url: str | None) -> _Link:
    return _Link((name or "unnamed source")[:_LONGEST_NAME], url)


def _local(time: datetime, briefing: Briefing) -> datetime:
    return min(max(time, EARLIEST), LATEST).astimezone(ZoneInfo(briefing.timezone))


def _day(time: datetime) -> str:
    return f"{time.day} {time:%b} {time.year}"


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
