"""The tools. Each is a model of its arguments, and its docstring is what the assistant reads."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Annotated

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from topicwire.api.access import Caller
from topicwire.api.mcp.answers import Json, item_line, quote_line, report_line, topic_line
from topicwire.api.parameters import Moment
from topicwire.api.problems import Problem
from topicwire.domain.briefing import Briefing, BriefingItem, BriefingParameters
from topicwire.domain.coverage import CoverageInterval, CoverageItem
from topicwire.domain.search import MatchRule
from topicwire.domain.settings import STREAM_NAME_PATTERN
from topicwire.search.query import LONGEST_QUERY
from topicwire.service.errors import NotFound
from topicwire.service.reading.briefings.making import make_briefing
from topicwire.service.reading.coverage import measure_coverage
from topicwire.service.reading.leads import MOST_LISTED, outlet_of, report_of
from topicwire.service.reading.questions import Question, read_question
from topicwire.service.service import Service

_USUAL_STREAM = "news"
_MOST_STREAMS = 50
_MOST_INTERVALS = 100
_FEW = 3
_MOST_RELATED = 8
_ALL_TIME = datetime(1000, 1, 1, tzinfo=UTC)
_QUERY_NAMES = AliasChoices("query", "q", "question")
_SYNTAX = 'A plain question, some words, or a query with "a phrase", OR, NOT, prefix*, title: and source:.'
_NO_PAST = "The stream does not reach back over the period before, so a rise or a fall cannot be told."
_BEHIND = "The search index is behind, so more may match."
_Query = Annotated[str, Field(min_length=1, max_length=LONGEST_QUERY)]
_Limit = Annotated[int, Field(ge=1, le=20, description="The most stories.")]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stream: str | None = Field(
        default=None, pattern=f"^{STREAM_NAME_PATTERN}$", description="Default: the only one, or else `news`."
    )

    async def run(self, service: Service, caller: Caller) -> Json:
        stream = self.stream or await _default_stream(service, caller)
        if not caller.opens(stream):  # Decided before anything is read, as on the API's routes.
            raise Problem(403, "stream_not_allowed", "this key does not open this stream")
        return {"stream": stream} | await self.read(service, stream)

    async def read(self, service: Service, stream: str) -> Json:
        raise NotImplementedError


class _OfPeriod(Tool):
    days: float | None = Field(default=None, gt=0, le=36_500, description="Only so many days before the end.")
    since: Moment | None = Field(default=None, description="In place of `days`: a date or a time.")
    until: Moment | None = Field(default=None, description="Default: now, or the end of an archive.")

    async def start(self, service: Service, stream: str, usual_days: float | None = None) -> datetime | None:
        if self.since and self.days:
            raise Problem(422, "invalid_parameter", "give either `days` or `since`")
        if self.since or not (days := self.days or usual_days):
            return self.since
        try:
            return (self.until or (await service.archive.record(stream)).present) - timedelta(days)
        except OverflowError:
            raise Problem(422, "invalid_parameter", "the period would begin before the year 1", "until") from None

    async def period(
        self, service: Service, stream: str, question: Question
    ) -> tuple[datetime | None, datetime | None]:
        """That of the arguments, or else that which the question names."""
        if self.days or self.since or self.until or not question.period:
            return await self.start(service, stream), self.until
        record = await service.archive.record(stream)
        return question.period.bounds(record.present.astimezone(record.settings.zone))


class Search(_OfPeriod):
    """Find the stories that answer a question, such as "what happened with Tesla?". The closest and largest come first.

    Ask in the language of the news. Words such as "yesterday" and "last month" are read. For any other period, give
    `days` or `since`. Without one, a question is tried on the last week first, and other searches on all time.
    """

    query: _Query = Field(validation_alias=_QUERY_NAMES, description=_SYNTAX)
    limit: _Limit = 8

    async def read(self, service: Service, stream: str) -> Json:
        question = await read_question(service, stream, self.query)
        start, end = await self.period(service, stream, question)
        periods = [(start or _ALL_TIME, end)]
        if question.is_sentence and not (self.days or self.since):
            periods = [(start or await self.start(service, stream, 7) or _ALL_TIME, end), (_ALL_TIME, self.until)]
        matches: list[MatchRule] = ["about", "mention"]
        for (since, until), match in product(periods, matches):
            parameters = BriefingParameters(match=match, limit=self.limit)
            if (found := await _answer(service, stream, question, parameters, since, until)).items:
                break
        tried = "The period that was asked for" if start else "The last week"
        notes = [
            None if question.queries else "No subject was found in the question, so these are the main stories.",
            f"{tried} has nothing on it, so these are from all time."
            if since != periods[0][0] and found.items
            else None,
            None if found.items else "Nothing was found. Try only the subject's name, or other words for it.",
            "These only mention it in passing." if match == "mention" and found.items else None,
        ]
        return _stories(found, 1, 2, notes)


class TopStories(_OfPeriod):
    """The headlines of a period, the most reported first, with links. By default, of the last day."""

    limit: _Limit = 10

    async def read(self, service: Service, stream: str) -> Json:
        since, parameters = await self.start(service, stream), BriefingParameters(limit=self.limit)
        return _stories(await make_briefing(service, stream, parameters, since, self.until), 0, 0)


class Brief(_OfPeriod):
    """A period's main stories, each with quoted sentences and related headlines. By default, of the last day."""

    query: _Query | None = Field(default=None, validation_alias=_QUERY_NAMES, description=f"Its subject. {_SYNTAX}")
    watch: list[str] = Field(default=[], max_length=20, description="In place of a query: ids from `streams`.")
    limit: _Limit = 6

    async def read(self, service: Service, stream: str) -> Json:
        if self.query and self.watch:
            raise Problem(422, "invalid_parameter", "give either `query` or `watch`")
        watches = [(await service.queries.watch(stream, id)).id for id in self.watch]
        question = await read_question(service, stream, self.query) if self.query else Question([], False)
        since, until = await self.period(service, stream, question)
        parameters = BriefingParameters(watch=watches, limit=self.limit)
        return _stories(await _answer(service, stream, question, parameters, since, until), 2, 2)


class Story(Tool):
    """One story: quoted sentences, articles of different outlets, and the other stories of its running affair."""

    id: str = Field(
        min_length=1,
        max_length=64,
        validation_alias=AliasChoices("id", "topic_id", "storyline_id"),
        description="A story's id from another tool, or a storyline's.",
    )

    async def read(self, service: Service, stream: str) -> Json:
        try:
            topic = await service.queries.topic(stream, self.id)
        except NotFound:
            topic = None
        while topic and topic.merged_into:
            topic = await service.queries.topic(stream, topic.merged_into)
        affair_id = topic.storyline_id if topic else self.id
        affair = await service.queries.storyline(stream, affair_id, limit=_MOST_RELATED + 1)
        topic = topic or await service.queries.topic(stream, affair.main_topic_id)
        documents = (await service.queries.topic_documents(stream, topic.id, None, MOST_LISTED)).items
        by_outlet = {outlet_of(one): one for one in reversed(documents) if not one.duplicate_of}
        others = [one for one in affair.topics or () if one.id != topic.id]
        largest = sorted(others, key=lambda one: -one.document_count)[:_MOST_RELATED]
        return topic_line(topic) | {
            "latest": topic.last_seen,
            "names": [one.name for one in topic.names[:8]],
            "quotes": [quote_line(one, None) for one in topic.summary or ()],
            "reports": [report_line(report_of(one)) for one in [*reversed(by_outlet.values())][:8]],
            "storyline": affair.headline if others else None,
            "related": [topic_line(one) for one in sorted(largest, key=lambda one: one.first_seen)],
            "related_count": affair.topic_count - bool(topic.document_count) or None,
        }


class Coverage(_OfPeriod):
    """How much was written about up to five subjects: over time, by outlet, and beside the period before.

    By default, in the last week. `share` is a subject's part of all their articles.
    """

    queries: Annotated[list[_Query], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)] = Field(
        min_length=1, max_length=5, validation_alias=AliasChoices("queries", "query", "q"), description=_SYNTAX
    )
    interval: CoverageInterval = "day"

    async def read(self, service: Service, stream: str) -> Json:
        questions = [await read_question(service, stream, text) for text in self.queries]
        # Only a sentence is cut down to its subject: counts must be of what was asked for.
        queries = [
            one.queries[0] if one.is_sentence and one.queries else text
            for one, text in zip(questions, self.queries, strict=True)
        ]
        since = await self.start(service, stream)
        found = await measure_coverage(
            service, stream, queries, since=since, until=self.until, interval=self.interval, limit=3
        )
        if len(found.items[0].bins) > _MOST_INTERVALS:
            cause = f"the period has over {_MOST_INTERVALS} {self.interval}s: choose a shorter one or a longer interval"
            raise Problem(422, "invalid_parameter", cause, "interval")
        notes = {_BEHIND: found.progress < 1, _NO_PAST: not found.can_compare}
        return {
            "since": found.since,
            "until": found.until,
            "previous_since": found.previous_since if found.can_compare else None,
            "first_interval_starts": found.items[0].bins[0].start,
            "notes": [note for note, applies in notes.items() if applies] or None,
            "subjects": [self._subject(item, found.can_compare) for item in found.items],
        }

    def _subject(self, item: CoverageItem, can_compare: bool) -> Json:
        return {
            "query": item.query,
            "articles": item.document_count,
            "story_count": item.topic_count,
            "sources": item.source_count,
            "share": round(item.share, 3),
            "previous_articles": item.previous.document_count if can_compare else None,
            f"articles_by_{self.interval}": [one.document_count for one in item.bins],
            "outlets": [{"source": one.source, "articles": one.document_count} for one in item.sources[:5]],
            "stories": list(map(topic_line, item.topics)),
        }


class Streams(Tool):
    """List the streams of news that you may read. Given one, list its watches, which are the user's saved queries."""

    async def run(self, service: Service, caller: Caller) -> Json:
        if self.stream:
            return await super().run(service, caller)
        page = await service.queries.streams(None, _MOST_STREAMS, caller.opens)
        streams = [{"name": one.name, "articles": one.document_count, "as_of": one.clock} for one in page.items]
        return {"streams": streams, "has_more": bool(page.next)}

    async def read(self, service: Service, stream: str) -> Json:
        summary, page = await service.queries.stream(stream), await service.queries.watches(stream, None, _MOST_STREAMS)
        watches = [{"id": one.id, "name": one.name, "query": one.query} for one in page.items]
        return {"articles": summary.document_count, "watches": watches, "has_more": bool(page.next)}


TOOLS: dict[str, type[Tool]] = {
    "search": Search,
    "top_stories": TopStories,
    "story": Story,
    "coverage": Coverage,
    "briefing": Brief,
    "streams": Streams,
}


async def _default_stream(service: Service, caller: Caller) -> str:
    def is_usual(name: str) -> bool:
        return name == _USUAL_STREAM and caller.opens(name)

    names = [one.name for one in (await service.queries.streams(None, 10, caller.opens)).items]
    if len(names) == 1:
        return names[0]
    if (await service.queries.streams(None, 1, is_usual)).items:
        return _USUAL_STREAM
    cause = f"name one, such as {', '.join(names)}" if names else "there is none yet"
    raise Problem(422, "invalid_parameter", cause, "stream")


async def _answer(
    service: Service,
    stream: str,
    question: Question,
    parameters: BriefingParameters,
    since: datetime | None,
    until: datetime | None,
) -> Briefing:
    """The stories of the narrowest query that finds any. If a sentence gets only a few, broader ones add more."""

    async def ask(query: str | None) -> Briefing:
        return await make_briefing(service, stream, parameters.model_copy(update={"q": query}), since, until)

    if not question.queries:
        return await ask(None)
    closest = (await ask(question.with_everyday_words)).items[:_FEW] if question.with_everyday_words else []
    items = list(closest)
    for query in question.queries:
        found = await ask(query)
        told = set[str]().union(*map(_topic_ids, items))
        items += [item for item in found.items if told.isdisjoint(_topic_ids(item))]
        if found.total >= (_FEW if question.is_sentence else 1):
            break
    return replace(found, items=items[: parameters.limit])


def _topic_ids(item: BriefingItem) -> set[str]:
    return {item.id, *(one.id for one in item.developments)}


def _stories(found: Briefing, most_quotes: int, most_related: int, notes: list[str | None] | None = None) -> Json:
    return {
        "searched_for": found.subject,
        "since": None if found.since == _ALL_TIME else found.since,
        "until": found.until,
        "notes": list(filter(None, [*(notes or ()), None if found.is_complete else _BEHIND])),
        "total": found.total,
        "stories": [item_line(item, most_quotes, most_related) for item in found.items],
    }
