"""A real SMTP server on loopback."""

import asyncio
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.servers import free_port


class Inbox:
    """`url` is Apprise's for it. While `is_refusing`, it takes no mail. While `is_slow`, it delays its answer."""

    def __init__(self, port):
        self.url = f"mailto://127.0.0.1:{port}?from=wire@topicwire.example&to=desk@paper.example"
        self.mails, self.is_refusing, self.is_slow = [], False, False

    async def handle_DATA(self, _server, _session, envelope):
        if self.is_refusing:
            return "451 Try later"
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        while self.is_slow:  # noqa: ASYNC110, since another thread ends the wait.
            await asyncio.sleep(0.02)
        return "250 OK"


@contextmanager
def running_inbox():
    inbox = Inbox(port := free_port())
    controller = Controller(inbox, hostname="127.0.0.1", port=port, server_hostname="localhost", ready_timeout=60)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
