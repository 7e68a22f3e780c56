"""Channels, through the real Apprise, to a stand-in for ntfy and a real SMTP server."""

import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from tests.outbound.test_webhooks import FERRY, TUGS, post
from tests.support.command import json_lines, run
from tests.support.mail import running_inbox
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.site import running_site
from topicwire.client import Channel, Client
from topicwire.service.config import ServerConfig
from topicwire.store.embedded.server import embedded_redis

SECRET = "s3cret-topic"


@pytest.fixture(scope="module")
def places():
    with running_site() as ntfy, running_inbox() as inbox:
        yield ntfy, inbox


@pytest.fixture(scope="module")
def client(tmp_path_factory, places):
    """No private address is allowed: that rule is for what users give."""
    ntfy, inbox = places
    channels = json.dumps({"phone": f"ntfy://127.0.0.1:{ntfy.server_port}/{SECRET}", "desk": inbox.url})
    with (
        embedded_redis(tmp_path_factory.mktemp("channels")) as url,
        ApiProcess(url, no_worker=False, upkeep_seconds=0.1, channels=channels) as api,
    ):
        yield api.client


def test_a_story_reaches_a_phone_after_a_failure_and_an_inbox(client, stream, places):
    (ntfy, inbox), statuses = places, iter([503])
    ntfy.pages["/"] = lambda _: (next(statuses, 200), {}, b"{}")
    with Client(stream.rpartition("/")[2], url=str(client.base_url)) as own:
        assert own.server.channels() == [Channel("phone", "ntfy"), Channel("desk", "E-Mail")]
        phone, _ = own.webhooks.add(channel="phone"), own.webhooks.add(channel="desk")
        post(client, stream, FERRY | {"url": "https://a.example/@a_b"}, TUGS)
        wait_until(lambda: inbox.mails and own.webhooks.get(phone.id).status == "working")
        errors = [delivery.error for delivery in own.webhooks.deliveries(phone.id)]
    assert errors == [None, "the channel answered 503"]
    push, (mail,) = json.loads(ntfy.seen[-1].body), inbox.mails
    assert push["title"] == mail["subject"] in (FERRY["title"], TUGS["title"])
    assert push["message"].splitlines() == mail.get_body().get_content().splitlines()
    assert push["message"].startswith("Confirmed in ")
    assert push["message"].endswith("\nhttps://a.example/@a_b")
    for path in ("/v1/channels", f"{stream}/webhooks", f"{stream}/webhooks/{phone.id}/deliveries"):
        assert not any(secret in client.get(path).text for secret in (SECRET, "127.0.0.1"))


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "url"),
        ({"channel": "json://127.0.0.1"}, "channel"),
        ({"channel": "phone", "url": "https://a.example"}, "channel"),
        ({"channel": "phone", "format": "event"}, "format"),
    ],
)
def test_a_webhook_has_one_address_and_only_the_operator_gives_a_channel(client, stream, fields, field):
    answer = client.post(f"{stream}/webhooks", json=fields)
    assert (answer.status_code, answer.json()["field"]) == (422, field)


@pytest.mark.filterwarnings("ignore:.imghdr. is deprecated")  # Apprise imports it.
@pytest.mark.parametrize("value", [f'{{"phone": "nothing://{SECRET}"}}', f"ntfy://{SECRET}", f'["{SECRET}"]'])
def test_a_bad_setting_stops_the_start_and_is_not_quoted(monkeypatch, value):
    monkeypatch.setenv("TOPICWIRE_CHANNELS", value)
    with pytest.raises(ValidationError) as refusal:
        ServerConfig()
    assert SECRET not in str(refusal.value)


def test_apprise_is_loaded_only_for_a_channel_and_logs_nothing():
    program = f"""
import asyncio, logging, sys
import topicwire.api.server
from topicwire.domain.channel import Letter
from topicwire.service.config import ServerConfig
from topicwire.service.outbound.channels import send_letter
ServerConfig()
print("apprise" in sys.modules)
logging.basicConfig(level=logging.WARNING)
try:
    asyncio.run(send_letter({{"phone": "ntfy://127.0.0.1:{free_port()}/{SECRET}"}}, "phone", Letter("a", "b")))
except Exception as error:
    print(error)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == (
        "False\nthe channel could not be reached, or refused the connection\n",
        "",
    )


def test_a_process_with_a_mail_channel_ends_without_a_traceback():
    program = """
import sys
from topicwire.service.outbound.channels import is_usable
assert is_usable("mailto://127.0.0.1:25?from=wire@paper.example&to=desk@paper.example")
sys.kept = list(sys.modules.values())  # As in a server, where modules are still in use at the end.
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stderr == ""


def test_the_commands_list_channels_and_add_test_mend_and_remove_a_webhook(client, stream, places):
    server, (_, inbox) = ["--url", str(client.base_url)], places
    target, before = [*server, "--stream", stream.rpartition("/")[2]], len(inbox.mails)
    assert [line["name"] for line in json_lines(run("channels", *server).stdout)] == ["phone", "desk"]
    (added,) = json_lines(run("webhooks", "add", "--channel", "phone", "--no-follow-ups", *target).stdout)
    for command in (["mend", added["id"], "--channel", "desk"], ["test", added["id"]]):
        run("webhooks", *command, *target)
    (listed,) = json_lines(run("webhooks", "list", *target).stdout)
    assert (listed["channel"], listed["follow_ups"], listed["status"]) == ("desk", False, "working")
    assert inbox.mails[before].get_body().get_content().startswith("This is a test.")
    run("webhooks", "remove", added["id"], *target)
    assert client.get(f"{stream}/webhooks").json()["items"] == []
