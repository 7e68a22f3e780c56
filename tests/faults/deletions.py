"""A client that makes one stream after another, and deletes each while a batch is being stored in it."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from tests.faults.caller import Caller
from tests.faults.ledger import Deletion, DeletionLedger
from tests.support.wire import invented_records


class Deletions:
    def __init__(self, urls, seed):
        self._caller, self._stopping, self._pool = Caller(urls), Event(), ThreadPoolExecutor(2)
        self.ledger = DeletionLedger(statuses=self._caller.statuses)
        self._batch = invented_records(1600, seed, minutes_apart=1)
        self._deleter = self._pool.submit(self._repeat, random.Random(f"{seed} deletions"))

    def stop_writing(self):
        self._stopping.set()
        self._deleter.result()

    def close(self):
        self._stopping.set()
        self._caller.ended.set()

    def _repeat(self, chance):
        with self._caller.http:
            for number in count():
                if self._stopping.wait(chance.uniform(0, 6)):
                    return
                self._delete_during_batch(chance, f"doomed-{number}")

    def _delete_during_batch(self, chance, stream):
        ask, timed_out = self._caller.ask, Event()
        options = {"on_timeout": timed_out.set}
        ask(chance, "PUT", stream, json={"retention_days": 30}, **options)
        # The batch is sent only once: sent again after the deletion, it would rightly make a new stream.
        path = f"{stream}/documents/batch"
        batch = self._pool.submit(self._caller.ask_once, chance, "POST", path, json=self._batch, **options)
        while not batch.done() and not ask(chance, "GET", stream).json().get("document_count"):
            self._caller.ended.wait(0.01)
        ask(chance, "DELETE", stream)
        reply = batch.result()
        if not timed_out.is_set():  # Or a request may arrive after the deletion, and rightly make a new stream too.
            self.ledger.deletions.append(Deletion(stream, reply.status_code if reply else "no answer"))
