"""The examples in Python that call a service, run as they are written but for its address."""

import re

import pytest

from tests.support.manual import ROOT, examples
from tests.support.servers import ApiProcess
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("manual")) as url, ApiProcess(url) as process:
        yield process.client


def run_example(page, server):
    (example,) = examples(ROOT / "docs" / page, "python")
    code, addresses = re.subn(r"http://[\w.]+:8000", str(server.base_url).rstrip("/"), example)
    assert addresses == 1
    exec(code, {})


def test_the_client_hears_of_the_topic_that_it_posted(server, capsys):
    server.post("/v1/streams/news/documents", json={"title": "Ferry runs aground off Skarvik"})  # As in the README.
    run_example("client.md", server)
    run_example("client.md", server)
    assert capsys.readouterr().out == "Ferry runs aground off Skarvik\n"


def test_an_assistant_gets_the_story_that_it_asked_for(server, capsys):
    server.post("/v1/streams/news/documents", json={"title": "Tesla recalls its delivery vans"}).raise_for_status()
    run_example("pipelines.md", server)
    assert "Tesla recalls its delivery vans" in capsys.readouterr().out
