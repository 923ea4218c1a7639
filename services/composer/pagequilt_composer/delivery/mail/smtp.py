"""Handing one mail to the mail server."""

import smtplib
import ssl
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, formataddr
from functools import cache

import anyio

from pagequilt.errors import FetchError
from pagequilt.records.preferences import MailServer
from pagequilt.service.runtime import Runtime
from pagequilt.web.guard import AddressGuard
from pagequilt_composer.delivery.messages.model import Footer, Message
from pagequilt_composer.delivery.messages.writing import as_html, as_text, one_line, subject_line
from pagequilt_composer.delivery.outcome import Outcome

LOST_PASSWORD = "Mail waits until an administrator enters the mail server's password again."

_SEVEN_BIT = SMTP.clone(cte_type="7bit")
_UNFOLDED = _SEVEN_BIT.clone(max_line_length=998)  # folding would encode an address beyond use
_ANSWER_LENGTH = 300  # characters of a refusal, kept in the delivery log


async def send_mail(
    runtime: Runtime,
    server: MailServer,
    to: str,
    id: str,
    message: Message,
    footer: Footer | None = None,
) -> Outcome:
    """`id` is the same at each attempt, so that a mail reader can drop a repeat."""
    if server.lost_secrets(runtime.keys):
        return Outcome(False, LOST_PASSWORD)
    # An administrator may name a private host, unless the operator has sealed the installation.
    if runtime.settings.only_allowed_networks:
        try:
            await AddressGuard(runtime.settings).resolve(server.host, server.port)
        except FetchError as error:
            return Outcome(False, str(error))
    password, now = runtime.keys.decrypt(server.password), runtime.clock()

    def send() -> Outcome:
        mail = _written(server.sender, to, id, message, footer, now)
        try:
            _hand_over(server, password, to, mail, runtime.settings.delivery_timeout)
        except (OSError, UnicodeError) as error:
            return _failure(error)
        return Outcome(True)

    # A thread of its own: a slow server must not use up those that other work shares.
    return await anyio.to_thread.run_sync(
        send, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
    )


def _written(
    sender: str, to: str, id: str, message: Message, footer: Footer | None, now: float
) -> bytes:
    mail = EmailMessage(_SEVEN_BIT)
    mail["From"] = formataddr(("pagequilt", sender))
    mail["To"] = to
    mail["Subject"] = subject_line(message)
    mail["Date"] = format_datetime(datetime.fromtimestamp(now, UTC))
    mail["Auto-Submitted"] = "auto-generated"  # so that no absence notice comes back
    mail.set_content(as_text(message, footer))
    mail.add_alternative(as_html(message, footer), subtype="html")
    long = {"Message-ID": f"<{id}@{sender.rpartition('@')[2]}>"}
    if footer and footer.stop_url:  # RFC 8058: the mail reader's own button
        long["List-Unsubscribe"] = f"<{footer.stop_url}>"
        long["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return b"".join(_UNFOLDED.fold_binary(*header) for header in long.items()) + mail.as_bytes()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _hand_over(server: MailServer, password: str, to: str, mail: bytes, timeout: float) -> None:
    # Without a name of our own, smtplib would ask DNS for one, which can take seconds.
    name = server.sender.rpartition("@")[2]
    if server.security == "tls":
        smtp: smtplib.SMTP = smtplib.SMTP_SSL(
            server.host, server.port, name, timeout=timeout, context=_tls()
        )
    else:
        smtp = smtplib.SMTP(server.host, server.port, name, timeout=timeout)
    with closing(smtp):
        if server.security == "starttls":
            smtp.starttls(context=_tls())
        if server.username:
            smtp.login(server.username, password)
        smtp.sendmail(server.sender, [to], mail)
        with suppress(OSError):  # it has the mail, so a rude goodbye is no failure
            smtp.quit()


def _failure(error: OSError | UnicodeError) -> Outcome:
    match error:
        case smtplib.SMTPRecipientsRefused():
            ((code, answer),) = error.recipients.values()
            detail = f"The mail server refused the address: {_said(code, answer)}"
            return Outcome(False, detail, is_final=code >= 500)
        case smtplib.SMTPAuthenticationError():
            detail = "The mail server refused the user name or the password."
        case smtplib.SMTPResponseException():
            detail = f"The mail server answered {_said(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPNotSupportedError():
            detail = f"The mail server does not fit its settings. {error}"
        case ssl.SSLCertVerificationError():
            detail = f"The mail server's certificate is not trusted: {error.verify_message}."
        case ssl.SSLError():
            detail = "The mail server does not speak TLS on this port. Port 587 takes STARTTLS."
        case UnicodeError():
            detail = "The mail server's name, user name and password must be plain ASCII."
        case _:
            detail = f"The mail server cannot be reached: {error.strerror or error}."
    return Outcome(False, detail)


def _said(code: int, answer: bytes | str) -> str:
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return f"{code} {one_line(text)[:_ANSWER_LENGTH]}"
