"""The address guard. Only `FakeNetwork`, which opens no socket, ever meets an address that is not the test's own."""

import logging
import socket
from ipaddress import ip_address

import httpcore
import pytest
from pydantic import ValidationError

from tests.support.servers import ApiProcess, wait_until, worker_process
from topicwire.service.config import ServerConfig
from topicwire.service.feeds.download import fetch
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import RequestFailed
from topicwire.store.embedded.server import embedded_redis

pytestmark = pytest.mark.anyio

SETTING = "TOPICWIRE_ALLOW_PRIVATE_ADDRESSES"
PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\nConnection: close\r\n\r\nfeed"
PRIVATE = """127.0.0.1 127.8.9.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192
168.63.129.16 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 fec0::1 ff02::1 ::10.1.2.3
::ffff:10.1.2.3 64:ff9b::10.1.2.3 64:ff9b:1::1 2002:a01:203:: 2001::1""".split()  # noqa: SIM905


class FakeNetwork(httpcore.AsyncNetworkBackend):
    """Gives each connection the next answer, or refuses it for None."""

    def __init__(self, *answers):
        self._answers, self.connected = iter(answers), []

    async def connect_tcp(self, host, port, *_):
        self.connected.append(host)
        if (answer := next(self._answers)) is None:
            raise httpcore.ConnectError
        return httpcore.AsyncMockStream([answer])


@pytest.fixture
def no_sockets(monkeypatch):
    """Holds even if the guard, or the way that it is plugged in, were broken."""
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("a socket was opened"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))


async def fetch_through(network, *look_ups, allow=False):
    """Each look-up of a name gets the next list of addresses."""
    answers = iter(look_ups)

    async def resolve(_):
        return [ip_address(address) for address in next(answers)]

    guard = GuardedNetwork(ServerConfig(allow_private_addresses=allow).allow_private_addresses, resolve, network)
    return (await fetch(guard, "http://news.invalid/rss", {}, 60)).content


@pytest.mark.parametrize("address", PRIVATE)
async def test_a_name_for_a_private_address_is_refused_unless_allowed(no_sockets, address):
    network = FakeNetwork(OK)
    with pytest.raises(RequestFailed, match=SETTING):
        await fetch_through(network, [address])
    assert network.connected == []
    assert await fetch_through(network, [address], allow="true") == b"feed"


@pytest.mark.parametrize("address", [PUBLIC, PUBLIC_V6, f"64:ff9b::{PUBLIC}"])
async def test_only_a_checked_address_is_connected_to(no_sockets, address):
    network = FakeNetwork(None, OK)
    assert await fetch_through(network, ["10.1.2.3", PUBLIC_V6 + "1", "::1", address]) == b"feed"
    assert network.connected == [PUBLIC_V6 + "1", str(ip_address(address))]


@pytest.mark.parametrize("location", [b"http://inner.invalid/", b"/same-name-now-private"])
async def test_a_redirect_is_checked_again(no_sockets, location):
    network = FakeNetwork(b"HTTP/1.1 302 Found\r\nLocation: %s\r\nConnection: close\r\n\r\n" % location, OK)
    with pytest.raises(RequestFailed, match=SETTING):
        await fetch_through(network, [PUBLIC], ["10.1.2.3"])
    assert network.connected == [PUBLIC]


async def test_a_list_allows_its_networks_and_no_others(no_sockets):
    assert await fetch_through(FakeNetwork(OK), ["10.2.3.4"], allow="::1, 10.2.0.0/16") == b"feed"
    with pytest.raises(RequestFailed, match=SETTING):
        await fetch_through(FakeNetwork(OK), ["10.3.3.4"], allow="::1, 10.2.0.0/16")
    with pytest.raises(ValidationError, match="expected true, false"):
        ServerConfig(allow_private_addresses="intranet")


async def test_a_proxy_in_the_environment_is_no_way_round(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url(""))
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(RequestFailed, match=SETTING):
        await fetch(GuardedNetwork([]), site.url("/rss"), {}, 60)
    assert site.seen == []


async def test_an_answer_that_drips_is_cut_off_and_no_url_is_logged(site, caplog):
    caplog.set_level(logging.DEBUG)
    site.pages["/s3cret"] = 200, {}, iter(lambda: site.closing.wait(0.01) or b" ", True)
    network = GuardedNetwork(ServerConfig(allow_private_addresses="127.0.0.1").allow_private_addresses)
    with pytest.raises(RequestFailed, match="within 1 seconds"):
        await fetch(network, site.url("/s3cret"), {}, 1)
    assert "s3cret" not in caplog.text


def test_by_default_real_processes_reach_no_loopback_server(tmp_path, site):
    stream = "/v1/streams/news"
    with (
        embedded_redis(tmp_path) as url,
        ApiProcess(url) as strict,
        ApiProcess(url, allow_private_addresses=True) as lenient,
    ):
        paths = []
        for kind in ("feeds", "webhooks"):
            for host in ("127.0.0.1", "localhost"):
                problem = strict.client.post(f"{stream}/{kind}", json={"url": site.url("/", host)}).json()
                assert (problem["code"], SETTING in problem["detail"]) == ("private_address", True)
            # As if a public name had been pointed at loopback since. The second is 127.0.0.1 as one number.
            for host in ("127.0.0.1", "2130706433"):
                added = lenient.client.post(f"{stream}/{kind}", json={"url": site.url("/", host)})
                paths.append(added.headers["location"])
        assert SETTING in strict.client.post(f"{paths[-1]}/ping").json()["error"]
        strict.client.post(f"{stream}/documents", json={"title": "Ferry runs aground off Skarvik"})
        with worker_process(url, upkeep_seconds=0.1):
            for path in paths:
                assert SETTING in wait_until(lambda path=path: strict.client.get(path).json()["last_error"])
    assert site.seen == []
