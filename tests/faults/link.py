"""A process's way to Redis and its Sentinel, on which a fault can wait for a commit."""

import socket
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

import msgpack

from topicwire.store.redis.connection import _scripts

PRIMARY_NAME = "news"

# Every commit ends by counting its bytes in this field.
ANY_COMMIT = msgpack.packb("backlog_bytes")
# The script that trims the outbox, once the database has stored a step.
FOLLOWING = _scripts()["follow"].digest.encode()
# A rebuild's first write to Redis, one in the middle, and its last.
REBUILDING = [msgpack.packb(word) for word in ("rebuilt", "watches_token", "outbox_trimmed")]


class Commit:
    """One that was caught on its way to Redis, and is held until it is sent."""

    def __init__(self):
        self.released, self.stored, self.keeps_reply = Event(), Event(), True

    def send_and_drop_reply(self):
        self.keeps_reply = False
        self.released.set()
        self.stored.wait(10)


class Link(ExitStack):
    """A relay before each server. The Sentinel's answers are changed to name the relays, so none is passed by."""

    def __init__(self, sentinel_port, redis_ports):
        super().__init__()
        self.trap, self.bait = None, ANY_COMMIT
        relays = {port: self.enter_context(_Relay(self, port, {})).port for port in redis_ports}
        sentinel = self.enter_context(_Relay(self, sentinel_port, relays))
        self.url = f"redis+sentinel://127.0.0.1:{sentinel.port}/{PRIMARY_NAME}"

    @contextmanager
    def trapping(self, bait=ANY_COMMIT):
        """Yields a function that waits so many seconds for the next commit, and returns None if there is none."""
        self.bait = bait
        self.trap = trap = SimpleQueue()

        def catch(seconds):
            with suppress(Empty):
                return trap.get(timeout=seconds)

        try:
            yield catch
        finally:
            self.trap = None

    def hold_commit(self):
        if (trap := self.trap) is None:
            return None
        trap.put(commit := Commit())
        while not commit.released.wait(0.01) and self.trap is trap:
            pass
        return commit


class _Relay(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, link, upstream_port, replaced_ports):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.link, self.upstream, self.port = link, ("127.0.0.1", upstream_port), self.server_address[1]
        self.replacements = [(_as_sent(old), _as_sent(new)) for old, new in replaced_ports.items()]
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.upstream) as redis:
            for end in (redis, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self._pass_on(select([self.request, redis], [], [])[0][0], redis):
                pass

    def _pass_on(self, sender, redis):
        data = sender.recv(1 << 20)
        for old, new in self.server.replacements:
            data = data.replace(old, new)
        link = self.server.link
        commit = link.hold_commit() if sender is self.request and link.bait in data else None
        (self.request if sender is redis else redis).sendall(data)
        if commit and not commit.keeps_reply:
            redis.recv(1 << 20)
            commit.stored.set()
            return False
        return bool(data)


def _as_sent(port):
    return b"$%d\r\n%d\r\n" % (len(str(port)), port)
