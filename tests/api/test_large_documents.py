"""Large documents make no page large. The application runs in this process, to watch what it parses."""

import json
import sys

import httpx
import pytest

from tests.support.servers import data_dir_of
from tests.support.wire import START
from topicwire.api.app import create_app
from topicwire.service.config import ServerConfig
from topicwire.service.service import Service
from topicwire.text.markup import plain_text

pytestmark = pytest.mark.anyio

MEGABYTE = 2**20
BULK = {"metadata": "x" * MEGABYTE, "published_at": START.isoformat()}


@pytest.fixture
async def api(redis_url):
    service = Service(ServerConfig(redis_url=redis_url, data_dir=data_dir_of(redis_url)))
    transport = httpx.ASGITransport(create_app(service))
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        yield client
    await service.close()


async def post(api, stream, records):
    return (await api.post(f"{stream}/documents/batch", json=records)).json()["items"]


async def pages(api, path):
    found, query = [], {}
    while (page := (await api.get(path, params=query)).json())["items"]:
        found.append(page["items"])
        if not page["next"]:
            break
        query = {"after": page["next"]}
    return found


async def test_pages_of_events_end_by_size(api, stream):
    words = ("ferry", "bakers", "comet", "glacier", "violin", "harvest", "tunnel", "senate", "museum", "vaccine")
    await post(api, stream, [{"id": word, "title": word, **BULK} for word in words])
    assert (await api.get(f"{stream}/events?types=topic.merged")).json()["items"] == []

    found = await pages(api, f"{stream}/events")
    assert [len(page) for page in found] == [8, 2]
    assert tuple(event["data"]["document"]["id"] for page in found for event in page) == words
    await api.delete(stream)


async def test_pages_of_a_topics_documents_end_by_size(api, stream):
    # No two are copies, which the dashboard would list under their original.
    titles = [f"Ferry Havbris runs aground off Skarvik in fog, {n + 20} aboard" for n in range(10)]
    records = [{"id": str(n), "title": title, "source": f"s{n}", **BULK} for n, title in enumerate(titles)]
    (topic_id,) = {answer["topic_id"] for answer in await post(api, stream, records)}
    ids = [record["id"] for record in records]

    assert (await api.get(f"{stream}/topics.atom")).text.count("&lt;li&gt;") == 8  # a page of them

    articles = f"{stream.replace('/v1', '/dashboard')}/topics/{topic_id}/articles"
    for path, order in ((f"{stream}/topics/{topic_id}/documents", ids), (articles, ids[::-1])):
        assert [[item["id"] for item in page] for page in await pages(api, path)] == [order[:8], order[8:]]
    assert sorted(json.loads(line)["id"] for line in (await api.get(f"{stream}/export")).text.splitlines()) == ids
    assert (await api.delete(f"{stream}/documents/0")).status_code == 204
    await api.delete(stream)


async def test_atom_parses_a_title_once_and_again_when_it_changes(api, stream, monkeypatch):
    titles = ["<p>Ferry runs aground off Skarvik</p>", "<p>Tugs reach the ferry aground off Skarvik</p>"]
    await post(api, stream, [{"id": str(n), "title": title, "source": f"s{n}"} for n, title in enumerate(titles)])
    parsed = []
    for name, module in list(sys.modules.items()):
        if name.startswith(("topicwire.api", "topicwire.service")) and hasattr(module, "plain_text"):
            monkeypatch.setattr(module, "plain_text", lambda markup: parsed.append(markup) or plain_text(markup))

    first = (await api.get(f"{stream}/topics.atom")).text
    assert set(parsed) >= set(titles)
    parsed.clear()
    assert ((await api.get(f"{stream}/topics.atom")).text, parsed) == (first, [])
    await post(api, stream, [{"id": "1", "title": "<p>Tugs free the ferry aground off Skarvik</p>", "source": "s1"}])
    assert "s1: Tugs free the ferry aground off Skarvik" in (await api.get(f"{stream}/topics.atom")).text
