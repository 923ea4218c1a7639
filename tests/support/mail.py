"""A real SMTP server on loopback."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.quilt import free_port


class Mailbox:
    """`url` is the notification target that sends to it."""

    def __init__(self, port):
        self.url = f"mailto://127.0.0.1:{port}?from=quilt@example.org&to=ann@example.org"
        self.mails = []

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def running_mailbox():
    port = free_port()
    mailbox = Mailbox(port)
    server = Controller(mailbox, "127.0.0.1", port, ready_timeout=60, server_hostname="localhost")
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()
