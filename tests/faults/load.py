"""Clients that post, update, edit and listen all the while, and write down what they are told."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from threading import Event, Lock

import httpx

from tests.faults.caller import Caller
from tests.faults.checker import POSTS_THAT_SET_THE_CLOCK
from tests.faults.ledger import WATCHED_SOURCE, Ledger, marker
from tests.support.wire import frames, tangled_records

_START = datetime(2001, 1, 1, tzinfo=UTC)


def _endless_news(seed):
    records = (record for part in count() for record in tangled_records(200, f"{seed} {part}"))
    for number, record in enumerate(records):
        id = f"d{number}"
        yield record | {
            "id": id,
            "title": f"{record['title']} {marker(id, 0)}" if _is_for_updates(id) else record["title"],
        }


def _is_for_updates(id):
    """No other client sends these again, which would put an old version back."""
    return int(id[1:]) % 5 == 0


class Load:
    """The clients of one stream."""

    def __init__(self, urls, stream, seed):
        self._caller, self.stream, self._seed = Caller(urls), stream, f"{seed} {stream}"
        self.ledger = Ledger(statuses=self._caller.statuses)
        self._news, self._turn = _endless_news(self._seed), Lock()
        self._stopping, self._pool = Event(), ThreadPoolExecutor(8)
        for fields in ({}, {"min_sources": 2}, {"every": "document"}):
            watch = {"query": f"source:{WATCHED_SOURCE}", **fields}
            self.ledger.watches.append(self._ask(random.Random(self._seed), "POST", "/watches", json=watch).json())

    def _start(self, *roles):
        """A role is an action, and the mean pause before it in seconds."""
        self._writers = [
            self._pool.submit(self._repeat, *role, random.Random(f"{self._seed} {n}")) for n, role in enumerate(roles)
        ]
        self._listener = self._pool.submit(self._listen, random.Random(self._seed))

    def stop_writing(self):
        self._stopping.set()
        for writer in self._writers:
            writer.result()
        assert not self._listener.done(), self._listener.exception()

    def close(self):
        self._stopping.set()
        self._caller.ended.set()

    def _repeat(self, act, pause, chance):
        while not self._stopping.wait(chance.uniform(0, 2 * pause)):
            act(chance)

    def _take(self, number, date):
        """`date` gives a record's from its place in the stream."""
        with self._turn:
            numbered = enumerate(islice(self._news, number), len(self.ledger.sent))
            records = [record | {"published_at": date(place)} for place, record in numbered]
            self.ledger.sent.update({record["id"]: record for record in records})
        return records

    def _recent(self, chance):
        return self.ledger.sent.get(f"d{len(self.ledger.sent) - chance.randint(1, 40)}")

    def _post_or_resend(self, chance, date):
        again = chance.random() < 0.25 and self._recent(chance)
        self._post(chance, again if again and not _is_for_updates(again["id"]) else self._take(1, date)[0])

    def _post(self, chance, record, query=""):
        if (reply := self._send(chance, f"/documents{query}", record, [record["id"]])).is_success:
            self.ledger.answers[record["id"]].append((reply.status_code, reply.json()))

    def _post_batch(self, chance, records):
        reply = self._send(chance, "/documents/batch", records, [record["id"] for record in records])
        for item in reply.json().get("items", []):
            if "error" not in item:
                self.ledger.answers[item["id"]].append((200, item))

    def _send(self, chance, path, body, ids):
        return self._ask(chance, "POST", path, json=body, on_timeout=lambda: self.ledger.timed_out.update(ids))

    def _update(self, chance):
        """The same id with new text: its own marker gives way to another, and it takes another document's words."""
        recent = [record for _ in range(20) if (record := self._recent(chance))]
        if ready := [
            record for record in recent if _is_for_updates(record["id"]) and record["id"] in self.ledger.answers
        ]:
            id, words = ready[0]["id"], recent[-1]["title"].split()[:4]
            self.ledger.replaced[id].append(ready[0])
            self.ledger.sent[id] = ready[0] | {"title": " ".join([*words, marker(id, len(self.ledger.replaced[id]))])}
            self._post(chance, self.ledger.sent[id], "?replace=true")

    def _edit(self, chance, weights):
        found = [self._ask(chance, "GET", f"/documents/{r['id']}") for _ in "ab" if (r := self._recent(chance))]
        if [reply.status_code for reply in found] == [200, 200]:
            edits = [self._merge, self._split, self._erase, self._recluster, self._analyse]
            chance.choices(edits, weights)[0](chance, *(reply.json() for reply in found))

    def _merge(self, chance, one, other):
        self._ask(chance, "POST", f"/topics/{one['topic_id']}/merge", json={"topic_id": other["topic_id"]})

    def _split(self, chance, one, _):
        self._ask(chance, "POST", f"/topics/{one['current_topic_id']}/split", json={"document_ids": [one["id"]]})

    def _erase(self, chance, one, _):
        self.ledger.erasing.add(one["id"])
        if self._ask(chance, "DELETE", f"/documents/{one['id']}").is_success:
            self.ledger.erased.add(one["id"])

    def _recluster(self, chance, *_):
        self._start_job(chance, "/recluster", {})

    def _analyse(self, chance, one, _):
        since = datetime.fromisoformat(one["published_at"]) - timedelta(days=2)
        self._start_job(chance, "/analyses", {"topics": 1, "iterations": 10, "since": since.isoformat()})

    def _start_job(self, chance, path, body):
        if (reply := self._ask(chance, "POST", path, json=body)).is_success:
            self.ledger.jobs.add(reply.json()["id"])

    def _ask(self, chance, method, path, **options):
        return self._caller.ask(chance, method, self.stream + path, **options)

    def _listen(self, chance):
        cursor = "0"
        with closing(self._caller.http) as http:
            while not self._caller.ended.wait(0.1):
                url = f"{chance.choice(self._caller.bases)}{self.stream}/events/live?after={cursor}"
                with suppress(httpx.TransportError), http.stream("GET", url) as live:
                    for frame in frames(live):
                        if frame.get("data", {}).get("type") == "stream.reset":
                            self.ledger.stale.append(cursor)
                        elif "data" in frame:
                            self.ledger.heard.append(frame["data"])
                        cursor = frame["id"]


class Replay(Load):
    """Dated news from long ago, sent as fast as it is taken."""

    def __init__(self, urls, stream, seed, minutes_apart, analyses):
        super().__init__(urls, stream, seed)
        # The engine soon forgets topics, so that only the database has them.
        self._ask(random.Random(self._seed), "PUT", "", json={"revive_days": 7})

        def date(place):
            return (_START + timedelta(minutes=place * minutes_apart)).isoformat()

        def post_batch(chance):
            self._post_batch(chance, self._take(chance.choice([5, 20, 90]), date))

        post = (partial(self._post_or_resend, date=date), 0.05)
        edit = (partial(self._edit, weights=[8, 8, 8, 8, analyses]), 0.7)
        self._start(post, post, (post_batch, 1.5), edit, (self._update, 0.7))


class Live(Load):
    """Undated news, after a backlog and between others. It is slow, since all of it stays in the window."""

    def __init__(self, urls, stream, seed):
        super().__init__(urls, stream, seed)
        self._post_backlog(random.Random(self._seed))
        post, edit = partial(self._post_or_resend, date=_no_date), partial(self._edit, weights=[8, 8, 8, 1, 0])
        self._start((post, 0.3), (self._post_backlog, 5), (edit, 3), (self._update, 2))

    def stop_writing(self):
        super().stop_writing()
        self._post_backlog(chance := random.Random(self._seed))
        for record in self._take(POSTS_THAT_SET_THE_CLOCK, _no_date):
            self._post(chance, record)

    def _post_backlog(self, chance):
        then = datetime.now(UTC) - timedelta(days=chance.choice([2, 5, 40, 3000]))
        self._post_batch(chance, self._take(chance.choice([1, 3, 20]), lambda _: then.isoformat()))


def _no_date(_):
    return None
