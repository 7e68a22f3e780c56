"""After any sequence of changes, a word that only erased or replaced text had is in no answer and no stored value."""

import random
import re
from contextlib import suppress
from datetime import timedelta

import pytest

from tests.service.test_erasure import tidy_in
from tests.support.stored import database_bytes, places_with, settle
from tests.support.wire import START
from topicwire.domain.briefing import BriefingParameters
from topicwire.domain.event import ANY_EVENT
from topicwire.service.errors import CannotCorrect
from topicwire.service.reading.briefings.making import make_briefing
from topicwire.service.reading.entries import EntryFilter
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.watches.management import create_watch
from topicwire.service.writing.corrections import merge_topics, split_topic
from topicwire.service.writing.nights import start_night

pytestmark = pytest.mark.anyio

STORIES = ["ferry aground Skarvik harbour", "bakers strike Lindau wages", "comet outshines Venus tonight"]
NAME = re.compile(r"zq[a-z]{6}k")


class Newsroom:
    """Posts and corrects at random. A name is in one document or a few, of any story."""

    def __init__(self, service, stream, seed):
        self.service, self.stream, self.chance = service, stream, random.Random(seed)
        self.now, self.live, self.names, self.topics, self.count = START, {}, [], set(), 0
        self.erased = []

    def name(self):
        if not self.names or self.chance.random() < 0.6:
            name = "Zq" + "".join(self.chance.choices("bdfgmnprt", k=6)) + "k"
            if all(name[3:] != other[3:] for other in self.names):  # In the archive's files, that is how it is known.
                self.names.append(name)
        return self.chance.choice(self.names[-3:])

    def version(self, id):
        story = self.chance.choice(STORIES)
        text = self.chance.choice(["", f"The {story} report names {self.name()} and {self.name()}."])
        title = self.chance.choice([f"{self.name()} {story}"] * 8 + [story, "?!"])
        self.live[id] = {"id": id, "title": title, "text": text, "source": f"outlet {self.chance.randrange(4)}"}
        return self.live[id] | {"published_at": self.now.isoformat()}

    async def post(self, updates=0):
        ids = self.chance.choices(list(self.live), k=updates) if self.live else []
        self.count += 1
        records = [self.version(id) for id in [f"xid{self.count}x", *ids, *ids[:1]]]
        await self.service.ingest_batch(self.stream, records, replace=True)

    async def update(self):
        await self.post(updates=2)

    async def erase(self):
        self.erased.append(self.live.pop(self.chance.choice(list(self.live)))["id"])
        await self.service.erase(self.stream, self.erased[-1])

    async def age(self):
        for _ in range(self.chance.choice([1, 1, 8, 30])):
            self.now, self.count = self.now + timedelta(days=2), self.count + 1
            tick = {"id": f"t{self.count}", "title": "Weather mild", "published_at": self.now.isoformat()}
            await self.service.ingest(self.stream, tick)

    async def night(self):
        with self.service.replica(self.stream) as replica:
            await replica.amend(lambda work: (start_night(work), work.engine.apply(work.engine.plan_night())))

    async def correct(self):
        ids = self.chance.choices(list(self.live), k=2)
        one, other = [(await self.service.queries.document(self.stream, id)).current_topic_id for id in ids]
        with self.service.replica(self.stream) as replica, suppress(CannotCorrect):
            if one and one == other:
                await split_topic(replica, one, ids[:1])
            elif one and other:
                await merge_topics(replica, one, other)

    def gone(self):
        return {name.lower() for name in self.names} - set(NAME.findall(repr(self.live).lower()))

    async def names_in_answers(self):
        queries, stream = self.service.queries, self.stream
        events = (await queries.events(stream, ANY_EVENT.types, None, 10_000)).items
        topics = {event.data[key] for event in events for key in ("topic_id", "new_topic_id") if key in event.data}
        answers = [events, [page async for page in await queries.export(stream)]]
        answers += [await queries.topic(stream, topic) for topic in topics]
        answers += [await queries.entries(stream, EntryFilter(100)), await self.service.bursts(stream, 100)]
        answers += [await self.service.match(stream, {"title": story}) for story in STORIES]
        answers += [await self.search("zq*"), await self.service.search.topics(stream, DocumentFilter("zq*"))]
        answers += [await make_briefing(self.service, stream, BriefingParameters(limit=3), START)]
        answers += [await queries.entries(stream, EntryFilter(10, watch=self.watch))]
        return set(NAME.findall(repr(answers).lower()))

    async def search(self, q):
        return await self.service.search.documents(self.stream, DocumentFilter(q), limit=1000)

    async def names_in_the_archives_files(self):
        await settle(self.service)
        stored = database_bytes(self.service).lower()
        # The index drops the letters that a word shares with the one before it.
        return {name for name in map(str.lower, self.names) if name[3:].encode() in stored}


@pytest.mark.parametrize("seed", range(8))
async def test_a_word_of_erased_or_replaced_text_is_nowhere(new_service, stream, redis, seed):
    room = Newsroom(new_service(), stream, seed)
    room.watch = await create_watch(
        room.service, stream, {"name": "", "query": "zq*", "min_sources": 2, "every": "topic"}
    )
    steps = [room.post] * 4 + [room.update, room.erase] * 2 + [room.correct, room.correct, room.age, room.night]
    for number in range(1, 61):
        step = room.chance.choice(steps) if len(room.live) > 2 else room.post
        await step()
        if step in (room.update, room.erase):
            shown = await room.names_in_answers()
            assert shown >= set(NAME.findall(repr(room.live).lower()))
            assert shown & room.gone() == set()
            assert (await room.search("zq*")).total == sum("Zq" in repr(record) for record in room.live.values())
        if number % 20 == 0:
            # It must come to the same state from the journal.
            room.service = new_service(archive_purge_seconds=1e-6)
            await tidy_in(room.service, stream, hours=2)
            assert await places_with(room.service, redis, stream, *room.gone(), *room.erased) == set()
            assert (await room.search(" OR ".join(["nothing", *sorted(room.gone())[:70]]))).total == 0
            assert await room.names_in_the_archives_files() == set(map(str.lower, room.names)) - room.gone()
    assert room.gone()
