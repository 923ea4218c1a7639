"""A real SMTP server on loopback."""

import email
import email.policy
import re
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.quilt import free_port
from tests.support.waiting import eventually


class Mailbox:
    """`url` is the notification target that sends to it, and `server` is it as a mail server."""

    def __init__(self, port):
        self.url = f"mailto://127.0.0.1:{port}?from=quilt@example.org&to=ann@example.org"
        self.server = {
            "host": "127.0.0.1",
            "port": port,
            "security": "none",
            "sender": "quilt@example.org",
        }
        self.mails = []
        self.refusal = None  # such as "451 Try later"

    async def next_mail(self):
        await eventually(lambda: self.mails, "a mail")
        return self.mails.pop(0)

    async def confirm(self, user, address="ann@example.org"):
        await user.call("PUT", "/v1/me/mail", {"address": address})
        code = re.search(r"\d{4} \d{4}", text_of(await self.next_mail()))[0]
        await user.post("/v1/me/mail/confirm", {"code": code})

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def text_of(mail, part="plain"):
    return mail.get_body((part,)).get_content().replace("\r\n", "\n")


@contextmanager
def running_mailbox(**options):
    port = free_port()
    mailbox = Mailbox(port)
    server = Controller(
        mailbox, "127.0.0.1", port, ready_timeout=60, server_hostname="localhost", **options
    )
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()
