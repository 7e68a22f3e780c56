"""A briefing for people: as Markdown, or as HTML for an email. Articles' words stay text in both."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topicwire.domain.briefing import Briefing, BriefingItem, Development
from topicwire.domain.channel import Letter
from topicwire.domain.document import EARLIEST, LATEST
from topicwire.domain.search import FoundDocument
from topicwire.reports.rendering import render

_LONGEST_NAME = 80
_FEWEST_LINES, _MOST_LINES = 3, 10
_NEW, _CONTINUING, _IN_PASSING = "New", "Continuing", "Mentioned in passing"
_LABELS = _IN_BRIEF, _IN_THE_TEXT, _IN_OTHER_LANGUAGES = "In brief", "Named only in the text", "In other languages"
_FEWEST_HEADINGS = 3


class _Link(NamedTuple):
    text: str
    url: str | None


class _Line(NamedTuple):
    """A headline, and a few words after it."""

    headline: _Link
    note: str


class _Story(NamedTuple):
    """`quotes` are passages, each with its source. `others` may be titles, so a comma cannot part them."""

    headline: _Link
    facts: str
    quotes: list[tuple[str, _Link]]
    others: list[_Link]
    developments: list[_Line]
    unlisted: int
    earlier: _Line | None


class _Section(NamedTuple):
    """`lists` has the stories that get one line each, under their labels."""

    heading: str
    note: str
    stories: list[_Story]
    lists: dict[str, list[_Line]]


def write_markdown(briefing: Briefing) -> str:
    return _written("briefing.md", briefing)


def write_html(briefing: Briefing) -> str:
    return _written("briefing.html", briefing)


def write_letter(briefing: Briefing, notice: str = "") -> Letter:
    """Its text is for a phone or a chat, so it has only headlines and links."""
    return Letter(briefing.title, *(_written(name, briefing, notice) for name in ("briefing.txt", "briefing.html")))


def _written(template: str, briefing: Briefing, notice: str = "") -> str:
    sections = _by_watch(briefing) if len(briefing.watches) > 1 else _by_kind(briefing)
    overview = f"{_overview(briefing)} {notice}".rstrip()
    return render(template, title=briefing.title, overview=overview, sections=list(sections))


def _overview(briefing: Briefing) -> str:
    since, until = (_local(time, briefing) for time in (briefing.since, briefing.until))
    period = f"From {_day(since)} {since:%H:%M} to {_day(until)} {until:%H:%M} ({briefing.timezone})."
    return f"{period} {_share(len(briefing.items), briefing.total)}{'' if briefing.is_complete else ' More may match.'}"


def _by_kind(briefing: Briefing) -> Iterator[_Section]:
    """The section with the leading story comes first."""
    main, lists = _parted(briefing.items, briefing)
    for kind in dict.fromkeys(map(_kind, main)):
        yield _Section(kind, "", [_story(item, briefing) for item in main if _kind(item) == kind], {})
    for label, lines in lists.items():
        yield _Section(label, "", [], {"": lines})


def _by_watch(briefing: Briefing) -> Iterator[_Section]:
    """A watch without stories is shown too, since it is also news that nothing was written."""
    names = {watch.id: watch.name for watch in briefing.watches}
    for watch in briefing.watches:
        found = [item for item in briefing.items if watch.id in item.watch_ids]
        note = _share(len(found), watch.total)
        if homes := dict.fromkeys(names[item.watch_ids[0]] for item in found if item.watch_ids[0] != watch.id):
            note += f" See {'also ' * any(item.watch_ids[0] == watch.id for item in found)}under {', '.join(homes)}."
        main, lists = _parted([item for item in found if item.watch_ids[0] == watch.id], briefing)
        own = [(_kind(item), _story(item, briefing)) for item in main]
        yield _Section(watch.name, note, [one._replace(facts=f"{kind}: {one.facts}") for kind, one in own], lists)


def _parted(items: list[BriefingItem], briefing: Briefing) -> tuple[list[BriefingItem], dict[str, list[_Line]]]:
    """Those that get a heading, and the lines of the others. The leading story always gets one."""
    main, lists = items[:1], {label: list[_Line]() for label in _LABELS}
    for item in items[1:]:
        if item.match and item.match.is_about and (label := _list_for(item, main, briefing)):
            note = _sources_note(_sources_of(item), item.match.source)
            more = f", and {item.development_count:,} related" if item.development_count else ""
            lists[label].append(_Line(_Link(item.headline or item.label, item.url), note + more))
        else:
            main.append(item)
    return main, {label: lines for label, lines in lists.items() if lines}


def _list_for(item: BriefingItem, above: list[BriefingItem], briefing: Briefing) -> str | None:
    """A story on a subject gets only a line if it is in another language, or has one source and weaker news."""
    if _is_foreign(item, briefing):
        return _IN_OTHER_LANGUAGES
    if _sources_of(item) > 1 or any(one.source_count > 1 for one in item.developments):
        return None
    if not item.is_named_in_headline:
        return _IN_THE_TEXT if above[0].is_named_in_headline else None
    return _IN_BRIEF if len(above) >= _FEWEST_HEADINGS and max(map(_sources_of, above)) > 1 else None


def _is_foreign(one: BriefingItem | Development, briefing: Briefing) -> bool:
    return briefing.language is not None and one.headline_language not in (None, briefing.language)


def _kind(item: BriefingItem) -> str:
    if item.match and not item.match.is_about:
        return _IN_PASSING
    return _NEW if item.is_new else _CONTINUING


def _story(item: BriefingItem, briefing: Briefing) -> _Story:
    quotes = [(quote.text, _source(quote.source, quote.url)) for quote in item.summary or ()]
    quoted = {quote.document_id for quote in item.summary or ()}
    match = None if item.is_named_in_headline else item.match
    if match and not any(_shows_match(text, match) for text in dict(quotes)):
        quotes.insert(0, (match.snippet, _source(match.source, match.url)))
        quoted.add(match.id)
    # One source's articles can only be told apart by their titles.
    is_by_source = _sources_of(item) > 1
    others = [
        _source(one.source, one.url) if is_by_source and one.source else _Link(one.title, one.url)
        for one in item.articles
        if one.id not in quoted and (one.title != item.headline or (is_by_source and one.source))
    ]
    named = {source.text for _, source in quotes}
    lines = [_line(one) for one in _worth_a_line(item, briefing)]
    return _Story(
        headline=_Link(item.headline or item.label, item.url),
        facts=_facts(item, briefing),
        quotes=quotes,
        others=list({other.text: other for other in others if other.text and other.text not in named}.values()),
        developments=lines,
        unlisted=item.development_count - len(lines),
        earlier=_earlier(item, briefing),
    )


def _earlier(item: BriefingItem, briefing: Briefing) -> _Line | None:
    """Not one that is told elsewhere, as it may be where a storyline has several items."""
    above = briefing.items[: briefing.items.index(item)]
    told = {one.id for one in briefing.items} | {one.earlier.id for one in above if one.earlier}
    if not item.earlier or item.earlier.id in told:
        return None
    return _line(item.earlier, _local(item.earlier.published_at, briefing))


def _facts(item: BriefingItem, briefing: Briefing) -> str:
    """With a subject, they count the articles on that subject."""
    facts, sources = _count(item.match_count or item.period_document_count, "article", "articles"), _sources_of(item)
    if sources > 1:
        facts += f" from {sources:,} sources"
    elif item.articles and item.articles[0].source:
        facts += f" from {item.articles[0].source[:_LONGEST_NAME]}"
    if item.match_count not in (None, item.period_document_count):
        return f"{facts}; the whole story has {item.document_count:,}."
    if not item.is_new:
        return f"{facts}; {item.document_count:,} in all since {_day(_local(item.first_seen, briefing))}."
    first = item.first_document.source if item.first_document and sources > 1 else None
    return f"{facts}; first in {first[:_LONGEST_NAME]}." if first else f"{facts}."


def _worth_a_line(item: BriefingItem, briefing: Briefing) -> list[Development]:
    """The first few, and any that more sources tell than tell a story with a heading: a large affair hides no news."""
    least = min(map(_sources_of, briefing.items))
    readable = [one for one in item.developments if _is_foreign(item, briefing) or not _is_foreign(one, briefing)]
    developments = enumerate(readable[:_MOST_LINES])
    return [one for place, one in developments if place < _FEWEST_LINES or one.source_count > least]


def _sources_of(item: BriefingItem) -> int:
    return item.match_source_count or item.period_source_count


def _line(one: Development, day: datetime | None = None) -> _Line:
    note = _sources_note(one.source_count, one.source)
    return _Line(_Link(one.headline, one.url), f"{note}, {_day(day)}" if day else note)


def _sources_note(count: int, source: str | None) -> str:
    return f"{count:,} sources" if count > 1 else (source or "1 source")[:_LONGEST_NAME]


def _shows_match(text: str, match: FoundDocument) -> bool:
    """Whether a sentence has a word that the story was found by."""
    found = [match.snippet[start:end] for start, end in match.highlights]
    return not found or any(word.casefold() in text.casefold() for word in found)


def _source(name: str | None, url: str | None) -> _Link:
    return _Link((name or "unnamed source")[:_LONGEST_NAME], url)


def _local(time: datetime, briefing: Briefing) -> datetime:
    return min(max(time, EARLIEST), LATEST).astimezone(ZoneInfo(briefing.timezone))


def _day(time: datetime) -> str:
    return f"{time.day} {time:%b} {time.year}"


def _share(shown: int, total: int) -> str:
    stories = _count(total, "story", "stories")
    return "No stories." if not total else f"{stories}." if shown == total else f"{shown} of {stories}."


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
