"""How the run's clients call the service."""

from collections import Counter
from threading import Event, Lock

import httpx

_FINAL = (200, 201, 202, 204, 404, 409, 410, 422)


class Caller:
    """Each request goes to either API process. `statuses` counts the answers."""

    def __init__(self, urls):
        self.bases, self.statuses = [f"{url}/v1/streams/" for url in urls], Counter()
        self.http, self.ended, self._counting = httpx.Client(timeout=20, trust_env=False), Event(), Lock()

    def ask(self, chance, method, path, **options):
        """Repeats the request until it is answered."""
        while not self.ended.is_set():
            if (reply := self.ask_once(chance, method, path, **options)) and reply.status_code in _FINAL:
                return reply
            self.ended.wait(0.1)
        raise RuntimeError("the run has ended")

    def ask_once(self, chance, method, path, on_timeout=lambda: None, **options):
        """None if there was no answer. After a timeout, a live process may still carry the request out."""
        try:
            reply = self.http.request(method, chance.choice(self.bases) + path, **options)
        except httpx.TransportError as error:
            reply = None
            if isinstance(error, httpx.TimeoutException):
                on_timeout()
        with self._counting:
            self.statuses[reply.status_code if reply else "no answer"] += 1
        return reply
