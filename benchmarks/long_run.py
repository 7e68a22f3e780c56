"""A stream at a steady rate for thirty windows: memory, and the time from a start to an answer."""

import time
from itertools import islice
from tempfile import TemporaryDirectory

import remix
from reporting import data_folder, print_header, print_row, resident_bytes
from serving import Server, redis_server, service
from storage import bytes_by_key

PER_DAY = 500
WINDOW = 7 * PER_DAY
CHECKPOINTS = (1, 5, 15, 30)


def redis_bytes(server: Server) -> tuple[int, int, int]:
    """Events are kept for thirty days by the wall clock, so a replay never drops any. They are left out."""
    sizes = bytes_by_key(server)
    snapshot, journal, _ = (sizes.pop(key, 0) for key in ("snapshot", "journal", "events"))
    return snapshot, journal, sum(sizes.values())


def main() -> None:
    base = remix.mixed(data_folder(__doc__), 2 * WINDOW)
    records, posted = remix.end_to_end(base, CHECKPOINTS[-1] // 2, PER_DAY), 0
    print_header("Windows", "Documents", "Process memory", "Snapshot", "Journal", "The rest of Redis", "Restart")
    with TemporaryDirectory() as folder, redis_server() as url:
        options = ["--database-url", f"sqlite:///{folder}/archive.sqlite"]
        with service(url, *options) as server:
            for windows in CHECKPOINTS:
                server.post_batches("news", list(islice(records, windows * WINDOW - posted)))
                server.search("news", "oil")
                posted, sizes = windows * WINDOW, (resident_bytes(server.process.pid), *redis_bytes(server))
                began = time.perf_counter()
                with service(url, *options, "--no-worker") as newcomer:
                    newcomer.client.post("/v1/streams/news/match", json=base[0]).raise_for_status()
                    restart = f"{time.perf_counter() - began:.1f} s"
                print_row(str(windows), f"{posted:,}", *(f"{size / 1e6:.1f} MB" for size in sizes), restart)


if __name__ == "__main__":
    main()
