"""Single posts while `retention_days` takes documents out, and how fast it does that."""

import time
from itertools import islice

import remix
from load import post_singly
from redis import Redis
from reporting import data_folder, print_header, print_row
from serving import Server, redis_server, service

from topicwire.store.redis.layout import keys_of

CORPORA = ("feeds-fortnight", "longform")
OLD, AT_REST, CONNECTIONS = 3000, 1000, 4
RETENTION_DAYS = 7


def backdate(server: Server, redis: Redis) -> None:
    """Retention counts from arrival, so the first documents must seem to have come long ago."""
    seconds = 2 * RETENTION_DAYS * 86_400
    server.run_sql(f"UPDATE topicwire_documents SET received_at = received_at - {seconds} WHERE position <= {OLD}")
    redis.hincrbyfloat(keys_of("news").meta, "first_arrival", -seconds)


def measure(name: str, records: list[remix.Record]) -> None:
    with redis_server() as url, service(url) as server, Redis.from_url(url) as redis:

        def first_arrival() -> float:
            return float(redis.hget(keys_of("news").meta, "first_arrival"))

        def has_old() -> bool:
            return first_arrival() < time.time() - RETENTION_DAYS * 86_400

        server.configure("news", recluster=False, retention_days=RETENTION_DAYS)
        server.post_batches("news", records[:OLD])
        server.search("news", "qqqq")
        rest = iter(records[OLD:])
        before = post_singly(server.port, "news", islice(rest, AT_REST), connections=CONNECTIONS)
        server.search("news", "qqqq")
        backdate(server, redis)
        oldest = first_arrival()
        server.configure("news", retention_days=RETENTION_DAYS + 1)  # A write, so that the next round looks.
        while first_arrival() == oldest:
            time.sleep(0.01)
        began = time.perf_counter()
        during = post_singly(server.port, "news", islice(rest, OLD), has_old, CONNECTIONS)
        while has_old():
            time.sleep(0.01)
        rate = OLD / (time.perf_counter() - began)
    times = (f"{posts.milliseconds(share):.0f} ms" for share in (50, 99) for posts in (before, during))
    print_row(name, f"{rate:,.0f}", *times)


def main() -> None:
    data = data_folder(__doc__)
    print_header("Corpus", "Expired a second", "Posts' p50 at rest", "In expiry", "p99 at rest", "In expiry")
    for name in CORPORA:
        measure(name, remix.corpus(data, name))


if __name__ == "__main__":
    main()
