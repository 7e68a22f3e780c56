"""One stream of a running service."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal, Self

import orjson
from pydantic import TypeAdapter

from topicwire.client.analyses import Analyses
from topicwire.client.batches import Postable, document_json, send_in_batches
from topicwire.client.connection import Connection, listed, segment
from topicwire.client.errors import ServiceError
from topicwire.client.feeds import Feeds
from topicwire.client.keys import Keys
from topicwire.client.retries import OnRetry
from topicwire.client.schedules import Schedules
from topicwire.client.server import Server
from topicwire.client.subscription import Event, Subscription
from topicwire.client.tuner import Tuner
from topicwire.client.watches import Watches
from topicwire.client.webhooks import Webhooks
from topicwire.domain.assignment import Match
from topicwire.domain.briefing import Briefing
from topicwire.domain.burst import Burst
from topicwire.domain.coverage import Coverage, CoverageInterval
from topicwire.domain.job import Job
from topicwire.domain.receipt import Receipt
from topicwire.domain.search import FoundDocument, FoundTopic, SearchOrder, SearchPage
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.storyline import Storyline, StorylineStatus
from topicwire.domain.topic import Topic, TopicStatus
from topicwire.frames import Frame

_RECEIPT, _MATCH, _TOPIC = TypeAdapter(Receipt), TypeAdapter(Match), TypeAdapter(Topic)
_STORED, _LISTED = TypeAdapter(StoredDocument), TypeAdapter(ListedDocument)
_BURST, _EVENT, _JOB = TypeAdapter(Burst), TypeAdapter(Event), TypeAdapter(Job)
_BRIEFING, _COVERAGE, _STORYLINE = TypeAdapter(Briefing), TypeAdapter(Coverage), TypeAdapter(Storyline)
_FOUND_DOCUMENTS, _FOUND_TOPICS = TypeAdapter(SearchPage[FoundDocument]), TypeAdapter(SearchPage[FoundTopic])


class Client:
    """A request that meets an outage or an overload is repeated for `retry_seconds`, and stores nothing twice.

    Then, or at any other refusal, it raises `ServiceError`. `on_retry` is called with the first of a run of failures.

    A call that would do its work twice, such as `split` or `watches.add`, is repeated only if no connection was made,
    or after 408 or 429.
    """

    def __init__(
        self,
        stream: str,
        *,
        url: str = "http://127.0.0.1:8000",
        api_key: str | None = None,
        timeout: float = 300,
        retry_seconds: float = 60,
        on_retry: OnRetry | None = None,
    ) -> None:
        self.stream = stream
        self._connection = Connection(stream, url, api_key, timeout, retry_seconds, on_retry)
        self.analyses = Analyses(self._connection)
        self.feeds = Feeds(self._connection)
        self.watches = Watches(self._connection)
        self.tuning = Tuner(self._connection)
        self.webhooks = Webhooks(self._connection)
        self.schedules = Schedules(self._connection)
        self.keys = Keys(self._connection.to_server())
        self.server = Server(self._connection.to_server())

    def post(self, document: Postable, *, replace: bool = False) -> Receipt:
        """With `replace`, it overwrites what is stored under its id, even a later version or a different article."""
        content, query = document_json(document), _parameters(replace=replace or None)
        return _RECEIPT.validate_python(self._connection.request("POST", "/documents", content=content, params=query))

    def post_many(
        self, documents: Frame | Iterable[Postable], *, replace: bool = False
    ) -> list[Receipt | ServiceError]:
        """An answer for each, in the order given. A bad one does not stop the rest.

        A list or a DataFrame is sent oldest first. An iterator is sent as it comes.
        """
        query = _parameters(replace=replace or None)
        return send_in_batches(self._connection, "/documents/batch", documents, _RECEIPT, query, oldest_first=True)

    def match(self, document: Postable) -> Match:
        """The assignment that the document would get. Nothing is stored."""
        return _MATCH.validate_python(self._connection.request("POST", "/match", content=document_json(document)))

    def document(self, id: str) -> StoredDocument:
        return _STORED.validate_python(self._connection.request("GET", "/documents", params={"id": id}))

    def delete_document(self, id: str) -> None:
        """Erase a document. Its id is refused from then on."""
        self._connection.delete("/documents", params={"id": id})

    def topic(self, id: str, *, language: str | None = None) -> Topic:
        """With `language`, the headline is in that language if the topic has one."""
        query = {"language": language} if language else {}
        return _TOPIC.validate_python(self._connection.request("GET", f"/topics/{segment(id)}", params=query))

    def topics(
        self,
        *,
        sort: Literal["trending", "recent", "size"] = "trending",
        status: TopicStatus | None = None,
        q: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        min_sources: int | None = None,
        language: str | None = None,
    ) -> Iterator[Topic]:
        """Every topic that fits, fetched a page at a time."""
        query = {"sort": sort, "status": status, "q": q, "min_sources": min_sources, "language": language}
        query |= {name: moment.isoformat() for name, moment in (("since", since), ("until", until)) if moment}
        return map(_TOPIC.validate_python, self._connection.items("/topics", **query))

    def topic_documents(self, id: str) -> Iterator[ListedDocument]:
        """Oldest first, without their texts."""
        return map(_LISTED.validate_python, self._connection.items(f"/topics/{segment(id)}/documents"))

    def merge(self, id: str, other_id: str) -> Topic:
        """Make two topics one. The larger one's id survives."""
        body = orjson.dumps({"topic_id": other_id})
        return _TOPIC.validate_python(self._connection.request("POST", f"/topics/{segment(id)}/merge", content=body))

    def split(self, id: str, document_ids: Iterable[str]) -> tuple[Topic, Topic]:
        """Returns the part that kept the id, then the new topic. Either may be the one with these documents."""
        body = orjson.dumps({"document_ids": listed(document_ids)})
        parts = self._connection.request("POST", f"/topics/{segment(id)}/split", is_repeatable=False, content=body)
        return _TOPIC.validate_python(parts["topic"]), _TOPIC.validate_python(parts["new_topic"])

    def move(self, id: str, storyline_id: str | None) -> Topic:
        """Put a topic in a storyline for good, or with None in one of its own."""
        body = orjson.dumps({"storyline_id": storyline_id})
        return _TOPIC.validate_python(self._connection.request("POST", f"/topics/{segment(id)}/move", content=body))

    def retitle(self, id: str, title: str | None) -> Topic:
        """Give a topic a title, which is its label and its headline from now on. None undoes it."""
        path, body = f"/topics/{segment(id)}/retitle", orjson.dumps({"title": title})
        return _TOPIC.validate_python(self._connection.request("POST", path, content=body))

    def retitle_storyline(self, id: str, title: str | None) -> Storyline:
        """Likewise. Its topics keep their own words."""
        path, body = f"/storylines/{segment(id)}/retitle", orjson.dumps({"title": title})
        return _STORYLINE.validate_python(self._connection.request("POST", path, content=body))

    def storyline(self, id: str, *, language: str | None = None, limit: int | None = None) -> Storyline:
        """With its topics, oldest first: all, or the `limit` largest. A merged id gives its survivor."""
        query = _parameters(language=language, limit=limit)
        return _STORYLINE.validate_python(self._connection.request("GET", f"/storylines/{segment(id)}", params=query))

    def storylines(
        self,
        *,
        sort: Literal["trending", "recent", "size"] = "trending",
        status: StorylineStatus | None = None,
        q: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        min_sources: int | None = None,
        language: str | None = None,
    ) -> Iterator[Storyline]:
        """Every storyline of two topics or more that fits, without its topics."""
        query = _parameters(sort=sort, status=status, q=q, since=since, until=until, min_sources=min_sources)
        return map(_STORYLINE.validate_python, self._connection.items("/storylines", **query, language=language))

    def bursts(self) -> Iterator[Burst]:
        """The words that are bursting at the stream's clock, strongest first."""
        return map(_BURST.validate_python, self._connection.items("/bursts", limit=100))

    def recluster(self) -> Job:
        """Have a worker run the nightly step now."""
        return _JOB.validate_python(self._connection.request("POST", "/recluster", is_repeatable=False))

    def job(self, id: str) -> Job:
        """A job of any kind."""
        return self.analyses.job(id)

    def cancel_job(self, id: str) -> Job:
        return self.analyses.cancel(id)

    def search(
        self,
        q: str,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        match: Literal["about", "mention"] = "mention",
        sort: SearchOrder = "relevance",
        limit: int = 20,
        after: str | None = None,
    ) -> SearchPage[FoundDocument]:
        """A page of the documents that match. For the next, pass its `next` as `after`."""
        query = _parameters(q=q, since=since, until=until, match=match, sort=sort, limit=limit, after=after)
        return _FOUND_DOCUMENTS.validate_python(self._connection.request("GET", "/search", params=query))

    def search_topics(
        self,
        q: str,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        match: Literal["about", "mention"] = "mention",
        sort: SearchOrder = "relevance",
        limit: int = 20,
        after: str | None = None,
    ) -> SearchPage[FoundTopic]:
        """A page of the topics that hold matching documents."""
        query = _parameters(q=q, since=since, until=until, match=match, sort=sort, limit=limit, after=after)
        return _FOUND_TOPICS.validate_python(self._connection.request("GET", "/search/topics", params=query))

    def coverage(
        self,
        q: str | Iterable[str],
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        interval: CoverageInterval = "day",
        match: Literal["about", "mention"] = "about",
        limit: int = 5,
    ) -> Coverage:
        """What each query finds, over time and by outlet, beside the period before. By default, in the last week."""
        query = _parameters(q=listed(q), since=since, until=until, interval=interval, match=match, limit=limit)
        return _COVERAGE.validate_python(self._connection.request("GET", "/coverage", params=query))

    def briefing(
        self,
        *,
        q: str | None = None,
        watch: str | Iterable[str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 10,
        match: Literal["about", "mention"] | None = None,
        title: str | None = None,
        exclude: str | Iterable[str] = (),
    ) -> Briefing:
        """The period's main stories, by default of the last day. `exclude` has the ids of topics to leave out."""
        query = _parameters(q=q, since=since, until=until, limit=limit, match=match, title=title)
        query |= {"watch": listed(() if watch is None else watch), "exclude": listed(exclude)}
        return _BRIEFING.validate_python(self._connection.request("GET", "/briefing", params=query))

    def briefing_text(
        self,
        format: Literal["markdown", "html"] = "markdown",
        *,
        q: str | None = None,
        watch: str | Iterable[str] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 10,
        match: Literal["about", "mention"] | None = None,
        title: str | None = None,
        exclude: str | Iterable[str] = (),
    ) -> str:
        """The same, written for people."""
        query = _parameters(q=q, since=since, until=until, limit=limit, match=match, title=title, format=format)
        query |= {"watch": listed(() if watch is None else watch), "exclude": listed(exclude)}
        patience = self._connection.patience()
        while True:
            with self._connection.attempt(patience):
                lines = self._connection.lines("/briefing", f"text/{format}", params=query)
                return "".join(f"{line.decode()}\n" for line in lines)

    def subscribe(
        self, *, after: str | None = None, types: Iterable[str] = (), watch: str | None = None
    ) -> Subscription:
        """Events from now, or from after a cursor. It reconnects for ever, and misses and repeats nothing.

        Without `types`, it gives all but `document.*` and `storyline.changed`, or the alerts of one `watch`.
        """
        return Subscription(self._connection, after, types, watch)

    def events(
        self, *, after: str | None = None, types: Iterable[str] = (), watch: str | None = None
    ) -> Iterator[Event]:
        """The events that are kept, oldest first, up to now. To go on later, pass the last one's id as `after`."""
        query = _parameters(after=after, types=",".join(listed(types)) or None, watch=watch, limit=1000)
        while (page := self._connection.request("GET", "/events", params=query))["next"] != query.get("after"):
            yield from map(_EVENT.validate_python, page["items"])
            query["after"] = page["next"]

    def event_page(self, *, after: str | None = None, types: Iterable[str] = ()) -> tuple[list[Event], str]:
        """Some events, and the cursor to go on from. That also moves past unwanted events, so it stays fresh."""
        query = _parameters(after=after, types=",".join(listed(types)) or None, limit=1000)
        page = self._connection.request("GET", "/events", params=query)
        return list(map(_EVENT.validate_python, page["items"])), page["next"]

    def atom(
        self,
        *,
        limit: int | None = None,
        watch: str | None = None,
        min_sources: int | None = None,
        q: str | None = None,
        hours: int | None = None,
    ) -> str:
        """An Atom feed: of the confirmed stories, of a watch's alerts, or of all stories with so many sources."""
        query = _parameters(limit=limit, watch=watch, min_sources=min_sources, q=q, hours=hours)
        return self._connection.read_text("/topics.atom", "application/atom+xml", params=query)

    def export(
        self,
        *,
        q: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        after: str | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Every document that fits, with its assignment. Given a line's `cursor`, all that has changed since.

        A download that breaks goes on from its last line, and may then bring a changed document again.
        """
        patience = self._connection.patience()
        while True:
            with self._connection.attempt(patience):
                query = _parameters(q=q, since=since, until=until, after=after)
                for line in self._connection.lines("/export", "application/x-ndjson", params=query):
                    after = (record := orjson.loads(line))["cursor"]
                    patience.renew()
                    yield record
                return

    def describe(self) -> dict[str, Any]:
        """The stream's settings and counts."""
        return dict(self._connection.request("GET", ""))

    def configure(self, **settings: object) -> dict[str, Any]:
        """Change the settings named, creating the stream if need be."""
        return dict(self._connection.request("PUT", "", content=orjson.dumps(settings)))

    def delete_stream(self) -> None:
        """Erase the stream, with all its documents, topics, feeds and webhooks."""
        self._connection.delete("")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _parameters(**values: object) -> dict[str, object]:
    given = {name: value for name, value in values.items() if value is not None}
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in given.items()}
