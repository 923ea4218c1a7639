"""A message as one Apprise service takes it: within its limit, with a page's text still text."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from pagequilt.engine.shortening import shorten
from pagequilt_composer.delivery.messages.model import Footer, Message
from pagequilt_composer.delivery.messages.writing import as_html, as_text, subject_line

# Text that a chat would turn into a mention, a link with a hidden address, or an HTML tag. Apprise
# still reads a tag as one after it has escaped it for Telegram.
_ACTIVE = re.compile(r"@(?=everyone|here)|(?<![\w/])@(?=[\w*])|<(?=[!@#/\w])|\](?=[(\[:])")
_MARKDOWN_SIGN = re.compile(r"[\\`*_~|\[\]<>#]|^[-+]")
# These show Markdown even when they are given plain text, which Apprise does not escape for them.
_ALWAYS_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Zulip", "Revolt")
_SLACK = 24  # characters, for what Apprise puts between a title and a body


@dataclass(frozen=True)
class Fitted:
    title: str
    body: str
    format: str  # of the body, by Apprise's name


def is_mail(service: Any) -> bool:
    return str(service.service_name) == "E-Mail"


def fitted(message: Message, footer: Footer, service: Any) -> Fitted:
    """`service` is an Apprise plugin. Lines are dropped and counted, and the links stay."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    if is_mail(service) and service.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML:
        service.body_maxlen = 0  # mail has no limit that a message comes near
        return Fitted(subject_line(message), as_html(message, footer, spells_links=True), "html")

    sent_as = service.resolve_format(NotifyFormat.TEXT)
    shows_markdown = sent_as == NotifyFormat.TEXT and str(service.service_name) in _ALWAYS_MARKDOWN

    def inert(text: str) -> str:
        return text if is_mail(service) else _ACTIVE.sub("\\g<0>\u200b", text)

    def escape(text: str) -> str:
        return _MARKDOWN_SIGN.sub(r"\\\g<0>", inert(text)) if shows_markdown else inert(text)

    def length(text: str) -> int:
        return len(text.encode()) if service.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2

    def size(text: str) -> int:
        converted = convert_between(NotifyFormat.TEXT, sent_as, text)  # type: ignore[no-untyped-call]
        # Apprise measures it both before and after it writes the service's own dialect.
        return max(map(length, (converted, service.dialect_convert(converted, sent_as))))

    title_is_in_body = service.overflow_amalgamate_title or service.title_maxlen <= 0
    title = subject_line(message)
    if service.title_maxlen > 0:
        title = shorten(title, service.title_maxlen)
    title = escape(title) if title_is_in_body else inert(title)
    room = service.body_maxlen - (size(title) + _SLACK if title_is_in_body else 0)

    def body(lines: int) -> str:
        return as_text(message.cut(lines), escape=escape)

    def overflows(lines: int) -> bool:
        text = body(lines)
        is_too_tall = 0 < service.body_max_line_count <= text.count("\n") + title_is_in_body
        return bool(is_too_tall or (service.body_maxlen > 0 and size(text) > room))

    most = message.length
    if service.overflow_mode != "split" and overflows(most):
        most = max(0, bisect_left(range(most), True, key=overflows) - 1)
    return Fitted(title, body(most), "text")
