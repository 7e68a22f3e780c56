"""What this process has done, for Prometheus. No label takes a value that a caller chooses."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _by_outcome(name: str, meaning: str, *outcomes: str) -> Counter:
    """Each outcome starts at zero, or `increase` would miss the first failure."""
    counter = Counter(f"topicwire_{name}", meaning, ["outcome"], registry=REGISTRY)
    for outcome in outcomes:
        counter.labels(outcome)
    return counter


DOCUMENTS = _by_outcome("documents", "Documents answered.", "created", "known", "refused")
JOBS = _by_outcome("jobs", "Jobs run to their end.", "succeeded", "failed", "cancelled")
WEBHOOK_DELIVERIES = _by_outcome(
    "webhook_deliveries", "Attempts to deliver an event.", "delivered", "retrying", "failed"
)
ENCODINGS = _by_outcome("encodings", "Documents meant for an encoder.", "encoded", "failed")
FEED_POLLS = _by_outcome("feed_polls", "Polls of feeds.", "fetched", "unchanged", "failed")

REQUEST_SECONDS = Histogram(
    "topicwire_request_duration_seconds",
    "Time from a request to the start of its answer.",
    ["route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=REGISTRY,
)
WAITING_DOCUMENTS = Gauge("topicwire_waiting_documents", "Documents taken in and not yet answered.", registry=REGISTRY)
STREAMS_IN_MEMORY = Gauge("topicwire_streams_in_memory", "Streams with a working copy here.", registry=REGISTRY)
ARCHIVE_LAG = Gauge(
    "topicwire_archive_lag_seconds", "Time since this process last saw the archive complete.", registry=REGISTRY
)
STALLED_STREAMS = Gauge(
    "topicwire_archive_stalled_streams", "Streams that wait for a repair, and cannot be read.", registry=REGISTRY
)
WARNINGS = Gauge("topicwire_warning", "1 while work is stopped or a guarantee is off.", ["code"], registry=REGISTRY)
WORKER_ERRORS = Counter("topicwire_worker_errors", "Failures of the worker's rounds and tasks.", registry=REGISTRY)
