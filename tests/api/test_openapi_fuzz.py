"""schemathesis on the OpenAPI document. FUZZ_EXAMPLES=500 makes a longer run."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.wire import invented_records
from topicwire.store.embedded.server import embedded_redis

# These would look up or call whatever address was drawn. Nor does a worker run meanwhile.
CONNECTING = ["add_feed", "add_webhook", "change_webhook", "ping_webhook", "send_schedule"]
ENDLESS = ["follow_events"]
STREAM = "/v1/streams/news"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 12))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A client, and by resource an id that exists in the stream, so that requests get past a 404."""
    with embedded_redis(tmp_path_factory.mktemp("fuzz")) as url, ApiProcess(url) as server:
        client = server.client
        topic = client.post(f"{STREAM}/documents/batch", json=invented_records(60)).json()["items"][0]["topic_id"]
        job = client.post(f"{STREAM}/analyses", json={"topics": 3, "iterations": 5}).json()["id"]
        with worker_process(url, analysis_niceness=0):
            wait_until(lambda: client.get(f"{STREAM}/jobs/{job}").json()["status"] == "succeeded", 300)
        watch = client.post(f"{STREAM}/watches", json={"query": "language:en"}).json()["id"]
        yield client, {"documents": "d3", "topics": topic, "analyses": job, "jobs": job, "watches": watch}


def fuzz(operation, ids):
    resource = operation.path.partition("/{id}")[0].rpartition("/")[2]
    cases = st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.integers(0, 3))
    def send(case, stray):
        if stray < 3 and "stream" in case.path_parameters:
            case.path_parameters["stream"] = "news"
        if stray < 2 and resource in ids:
            case.path_parameters["id"] = ids[resource]
        case.call_and_validate(checks=[not_a_server_error, content_type_conformance, response_schema_conformance])

    send()


def test_no_request_gets_a_500_or_an_answer_that_the_document_does_not_describe(served):
    client, ids = served
    schema = schemathesis.openapi.from_url(str(client.base_url.join("/openapi.json")))
    operations = [result.ok() for result in schema.exclude(operation_id=CONNECTING + ENDLESS).get_all_operations()]
    assert len(operations) > 30
    failures = []
    # Reads first, while all is there, and the stream's deletion last.
    for operation in sorted(
        operations, key=lambda o: (["get", "post", "put", "patch", "delete"].index(o.method), -len(o.path))
    ):
        try:
            fuzz(operation, ids)
        except (Exception, BaseExceptionGroup) as failure:
            failures.append(failure)
    if failures:
        raise BaseExceptionGroup("some operations failed", failures)
