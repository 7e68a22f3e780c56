"""A real worker polls sites that speak TLS, and checks their certificates."""

import ssl
from contextlib import contextmanager

import pytest

from tests.outbound.test_polling import polled
from tests.support.certificates import self_signed
from tests.support.servers import ApiProcess
from tests.support.site import running_site
from tests.support.wire import stream_name
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    subjects = {"trusted": "IP:127.0.0.1", "unknown": "IP:127.0.0.1", "misnamed": "DNS:other.example"}
    return {name: self_signed(folder, name, subject) for name, subject in subjects.items()}


@pytest.fixture(scope="module")
def client(certificates, tmp_path_factory):
    """With a Redis of its own, since no other worker trusts these certificates."""
    authorities = (folder := tmp_path_factory.mktemp("tls")) / "authorities.pem"
    authorities.write_text("".join(certificates[name][0].read_text() for name in ("trusted", "misnamed")))
    with embedded_redis(folder) as url:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(authorities))
            server = ApiProcess(url, no_worker=False, upkeep_seconds=0.1, allow_private_addresses="127.0.0.1")
        with server:
            yield server.client


@contextmanager
def publisher(client, certificate):
    """A site, the address of its feed, and a stream that is deleted before the site closes."""
    context, stream = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), f"/v1/streams/{stream_name()}"
    context.load_cert_chain(*certificate)
    with running_site(context) as site:
        yield site, site.url("/rss").replace("http:", "https:"), stream
        client.delete(stream)


@pytest.mark.parametrize(("name", "cause"), [("unknown", "signed certificate"), ("misnamed", "mismatch")])
def test_a_site_with_a_wrong_certificate_is_sent_nothing(client, certificates, name, cause):
    with publisher(client, certificates[name]) as (site, url, stream):
        feed = polled(client, stream, url)
    assert (feed["status"], site.seen) == ("failing", [])
    assert feed["last_error"].startswith("TLS failed")
    assert cause in feed["last_error"]
