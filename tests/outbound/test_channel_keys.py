"""Which key may send to which channel, and for how long."""

import json
from contextlib import ExitStack

import pytest

from tests.outbound.test_schedules import far_from_now, settle
from tests.outbound.test_webhooks import FERRY, post
from tests.support.command import run
from tests.support.servers import ApiProcess, wait_until
from tests.support.site import running_site
from topicwire.client import Client, ServiceError
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    with running_site() as ntfy, embedded_redis(tmp_path_factory.mktemp("channel-keys")) as url:
        ntfy.pages["/"] = 200, {}, b"{}"
        yield url, ntfy


@pytest.fixture(scope="module")
def client(places):
    url, ntfy = places
    channels = json.dumps({name: f"ntfy://127.0.0.1:{ntfy.server_port}/{name}" for name in ("anna", "bert")})
    with ApiProcess(url, no_worker=False, api_keys="w", upkeep_seconds=0.1, channels=channels) as api:
        api.client.headers["Authorization"] = "Bearer w"
        yield api.client


@pytest.fixture
def connect(client, stream, places):
    places[1].seen.clear()
    with ExitStack() as stack:
        yield lambda key: stack.enter_context(Client(stream.rpartition("/")[2], url=str(client.base_url), api_key=key))


def pushed_to(places):
    return [json.loads(request.body)["topic"] for request in places[1].seen]


def code_of(call, *arguments, **options):
    with pytest.raises(ServiceError) as raised:
        call(*arguments, **options)
    return raised.value.code


@pytest.mark.parametrize(
    ("opens_all", "channels", "allowed"),
    [(False, None, []), (False, ["anna"], ["anna"]), (True, None, ["anna", "bert"]), (True, ["bert"], ["bert"])],
)
def test_a_key_sees_and_uses_only_its_channels(connect, opens_all, channels, allowed):
    operator = connect("w")
    own = connect(operator.keys.add("A", "*" if opens_all else operator.stream, access="write", channels=channels).key)
    assert [channel.name for channel in own.server.channels()] == allowed
    for name in ("anna", "bert"):
        if name in allowed:
            assert own.webhooks.add(channel=name).channel == own.schedules.add(far_from_now(), name).channel == name
        else:
            assert code_of(own.webhooks.add, channel=name) == "channel_not_allowed"
            assert code_of(own.schedules.add, far_from_now(), name) == "channel_not_allowed"


def test_nothing_that_exists_is_a_way_to_another_channel(client, connect, places):
    operator = connect("w")
    assert code_of(operator.keys.add, "A", "a", channels="ana") == "unknown_channel"
    options = ["--access", "write", "--channel", "anna", "--url", client.base_url, "--api-key", "w"]
    anna = connect(run("keys", "add", "Anna", operator.stream, *options).stdout.strip())
    webhook, schedule = operator.webhooks.add(channel="bert"), operator.schedules.add(far_from_now(), "bert")
    codes = [
        code_of(anna.webhooks.ping, webhook.id),
        code_of(anna.webhooks.replay, webhook.id, since=webhook.created_at),
        code_of(anna.webhooks.replay, webhook.id, event_ids=["1-0"]),
        code_of(anna.schedules.send, schedule.id),
        code_of(anna.schedules.change, schedule.id, title="Hello, Bert"),
    ]
    for own, id in (anna.webhooks, webhook.id), (anna.schedules, schedule.id):
        assert not own.change(id, enabled=False).enabled
        codes.append(code_of(own.change, id, enabled=True))
        assert own.change(id, channel="anna", enabled=True).enabled
        codes.append(code_of(own.change, id, channel="bert"))
    assert set(codes) == {"channel_not_allowed"}
    anna.schedules.send(schedule.id)
    assert pushed_to(places) == ["anna"]


def test_a_revoked_keys_schedule_is_paused_until_a_valid_key_enables_it(client, stream, connect, places):
    operator = connect("w")
    key = operator.keys.add("Anna", operator.stream, access="write", channels="anna")
    post(client, stream, FERRY)
    schedule = connect(key.key).schedules.add(far_from_now(), "anna")
    witness = operator.schedules.add(far_from_now(), "bert")
    operator.schedules.change(schedule.id, title="Morning", enabled=True)  # It stays the key's.
    operator.keys.delete(key.id)
    for one in (schedule, witness):
        settle(places[0], operator, one, -1)
    wait_until(lambda: operator.schedules.get(witness.id).last_sent_at)
    paused = operator.schedules.get(schedule.id)
    assert (paused.status, paused.enabled, paused.next_at, pushed_to(places)) == ("paused", False, None, ["bert"])
    assert f"key {key.id} was revoked" in paused.last_error

    resumed = operator.schedules.change(schedule.id, enabled=True)
    assert (resumed.status, resumed.key_id, resumed.last_error) == ("waiting", None, None)
    settle(places[0], operator, schedule, -1)
    wait_until(lambda: pushed_to(places) == ["bert", "anna"])
