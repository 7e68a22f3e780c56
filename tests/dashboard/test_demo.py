"""A first `make demo`, in a browser that does not wait."""

import re
from contextlib import suppress
from types import SimpleNamespace

import httpx
from playwright.sync_api import expect

from tests.support.browser import watched_page
from tests.support.forks import Fork
from tests.support.servers import ApiProcess, free_port, wait_until
from topicwire.store.embedded.server import embedded_redis


def test_a_page_opened_as_soon_as_a_cold_demo_answers_shows_the_demo(browser, tmp_path):
    port = free_port()
    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
        (tmp_path / "log").open("w") as log,
        Fork("topicwire", "serve", "--demo", "--port", port, cwd=tmp_path, stderr=log.fileno()) as process,
    ):

        def answers():
            with suppress(httpx.TransportError):
                return client.get("/").is_success

        try:
            with watched_page(browser, SimpleNamespace(client=client)) as page:
                wait_until(answers)
                page.goto("/")
                wait_until(lambda: "dashboard is at" in (tmp_path / "log").read_text())
                assert client.get("/v1/streams/demo").json()["document_count"] == 102
                expect(page).to_have_url(re.compile("#/demo"))
                expect(page.get_by_role("main")).to_contain_text("Wexcombe")
        finally:
            process.terminate()
            process.wait(60)


def test_the_guessed_stream_of_an_empty_server_gives_way_to_the_first_real_one(browser, tmp_path):
    with embedded_redis(tmp_path) as url, ApiProcess(url) as server, watched_page(browser, server) as page:
        page.goto("/")
        expect(page.get_by_role("heading", level=1)).to_contain_text("“news” has no articles yet")
        server.client.put("/v1/streams/demo", json={}).raise_for_status()
        expect(page).to_have_url(re.compile("#/demo"))
