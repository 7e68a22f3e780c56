"""The service, with its worker and a Redis that syncs every write: batches, single posts, and subscribers."""

import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe, Process
from pathlib import Path
from tempfile import TemporaryDirectory

import remix
from load import Posts, post_singly, subscribe
from reporting import TOPICWIRE, cpu_seconds, data_folder, print_header, print_row
from serving import Server, echo_service, redis_server, service

CORPORA = ("longform", "reuters-1987")
SUBSCRIBERS = 500
BUSY_DOCUMENTS = 15_000


def batches(name: str, records: list[remix.Record]) -> None:
    with TemporaryDirectory() as folder:
        path, began = remix.write(records, Path(folder) / "input.jsonl"), time.perf_counter()
        cpu_seconds(*TOPICWIRE, "detect", "--no-recluster", path)
        alone = len(records) / (time.perf_counter() - began)
    with redis_server() as url, service(url) as server:
        server.configure("news", recluster=False)
        rate = server.post_batches("news", records)
    print_row(name, f"{rate:,.0f}", f"{alone:,.0f}", f"**{rate / alone:.2f}**")


def single_posts(name: str, records: list[remix.Record]) -> None:
    with echo_service() as server:
        echoed = post_singly(server.port, "news", records)
    with redis_server() as url, service(url) as server:
        server.configure("news", recluster=False)  # This replay would cross a night every few seconds.
        posts = post_singly(server.port, "news", records)
    rates = f"{posts.rate:,.0f}", f"{echoed.rate:,.0f}", f"**{posts.rate / echoed.rate:.2f}**"
    print_row(name, *rates, *_percentiles(posts))


def during_jobs(base: list[remix.Record]) -> None:
    """A stream with a day's documents that no night has seen takes posts while it is idle, then busy."""
    records = list(remix.end_to_end(base, 4, per_day=100 * len(base)))
    with redis_server() as url, service(url) as server:
        server.post_batches("news", records[:BUSY_DOCUMENTS])
        idle = post_singly(server.port, "news", records[BUSY_DOCUMENTS : len(base)])
        print_row("Nothing", *_percentiles(idle), "")
        jobs = ("A re-clustering", "recluster", None), ("An analysis", "analyses", {"model": "lda", "topics": 50})
        for number, (name, route, body) in enumerate(jobs, 1):
            posts = _post_during(server, route, body, records[number * len(base) : (number + 1) * len(base)])
            print_row(name, *_percentiles(posts), f"**{posts.milliseconds(99) / idle.milliseconds(99):.2f}**")


def _post_during(server: Server, route: str, body: object, records: list[remix.Record]) -> Posts:
    def run_job() -> None:
        job = server.client.post(f"/v1/streams/news/{route}", json=body).raise_for_status().json()
        while server.client.get(f"/v1/streams/news/jobs/{job['id']}").json()["status"] in ("queued", "running"):
            time.sleep(0.2)

    with ThreadPoolExecutor() as pool:
        running = []

        def goes_on() -> bool:
            """Starts the job with the first post."""
            running[:] = running or [pool.submit(run_job)]
            return not running[0].done()

        return post_singly(server.port, "news", records, goes_on)


def with_subscribers(records: list[remix.Record]) -> None:
    with redis_server() as url, service(url) as server:
        server.configure("news", recluster=False)
        alone = server.post_batches("news", records)
    with redis_server() as url, service(url) as server:
        server.configure("news", recluster=False)
        ours, theirs = Pipe()
        Process(target=subscribe, args=(server.port, "news", SUBSCRIBERS, theirs), daemon=True).start()
        ours.recv()
        rate = server.post_batches("news", records)
        ours.send(topics := server.client.get("/v1/streams/news").json()["topic_count"])
        heard = f"{ours.recv()} of {SUBSCRIBERS - 1} heard all {topics:,}"
    print_row(f"{alone:,.0f}", f"{rate:,.0f}", f"**{rate / alone:.2f}**", heard)


def _percentiles(posts: Posts) -> list[str]:
    return [f"{posts.milliseconds(percentile):.0f} ms" for percentile in (50, 90, 99)]


def main() -> None:
    data = data_folder(__doc__)
    print_header("Batches", "Documents a second", "`detect`", "Ratio")
    for name in CORPORA:
        batches(name, remix.corpus(data, name))
    print_header("Single posts", "Documents a second", "Echo route", "Ratio", "p50", "p90", "p99")
    for name in CORPORA:
        single_posts(name, list(remix.end_to_end(remix.corpus(data, name), 1, per_day=3000)))
    print_header("Single posts during", "p50", "p90", "p99", "Ratio of p99")
    during_jobs(remix.corpus(data, "reuters-1987"))
    print_header("Batches, documents a second", f"With {SUBSCRIBERS} subscribers", "Ratio", "Announcements")
    with_subscribers(remix.corpus(data, "reuters-1987"))


if __name__ == "__main__":
    main()
