"""A webhook's secret is replaced while its receiver goes on verifying."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.servers import wait_until
from topicwire.client import Client, ServiceError
from topicwire.service.webhooks.management import MOST_OLD_SECRETS


@pytest.fixture
def news(client, stream, site):
    site.pages["/hook"] = 204, {}, b""
    with Client(stream.rpartition("/")[2], url=str(client.base_url), api_key="w") as news:
        yield news


def signers(request, webhooks):
    """The places of the secrets with which a receiver would accept the request."""
    places = []
    for place, webhook in enumerate(webhooks):
        with suppress(WebhookVerificationError):
            Webhook(webhook.secret).verify(request.body, request.headers)
            places.append(place)
    return places


def test_old_secrets_sign_until_their_overlap_ends(news, site):
    first = news.webhooks.add(site.url("/hook"))
    versions = [first, news.webhooks.rotate(first.id), news.webhooks.rotate(first.id)]
    news.post({"title": "Ferry runs aground off Skarvik"})
    assert signers(wait_until(lambda: site.seen)[0], versions) == [0, 1, 2]
    shown = news.webhooks.get(first.id)
    assert (first.overlap_ends_at, shown.overlap_ends_at) == (None, versions[-1].overlap_ends_at)

    versions.append(news.webhooks.rotate(first.id, overlap_seconds=1))
    wait_until(lambda: datetime.now(UTC) > versions[-1].overlap_ends_at)
    news.webhooks.ping(first.id)
    assert signers(site.seen[-1], versions) == [3]


def test_rotations_at_once_lose_no_secret_and_one_without_overlap_ends_them_all(news, client, stream, site):
    first = news.webhooks.add(site.url("/hook"))
    with ThreadPoolExecutor(MOST_OLD_SECRETS) as pool:
        versions = [first, *pool.map(news.webhooks.rotate, [first.id] * MOST_OLD_SECRETS)]
    news.webhooks.ping(first.id)
    assert signers(site.seen[-1], versions) == list(range(len(versions)))
    assert "whsec_" not in client.get(f"{stream}/webhooks").text
    with pytest.raises(ServiceError, match="rotate with no overlap"):
        news.webhooks.rotate(first.id)
    versions.append(news.webhooks.rotate(first.id, overlap_seconds=0))
    news.webhooks.ping(first.id)
    assert signers(site.seen[-1], versions) == [len(versions) - 1]
    for id, seconds, status in (("unknown", 0, 404), (first.id, -1, 422), (first.id, 31 * 86400, 422)):
        assert client.post(f"{stream}/webhooks/{id}/rotate", json={"overlap_seconds": seconds}).status_code == status
