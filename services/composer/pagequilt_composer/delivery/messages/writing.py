"""A message as plain text, and as HTML."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment

from pagequilt.plurals import counted
from pagequilt_composer.delivery.messages.model import Footer, Message, Section
from pagequilt_composer.http.markup import templates_in

# Control characters, and those that turn the direction of all that follows them.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP_IN_URL = re.compile(r"[\s<>`|*]|\](?=\()|@(?=everyone|here|all\b|channel)")


def one_line(text: str) -> str:
    return " ".join(_UNSEEN.sub(" ", text).split())


def subject_line(message: Message) -> str:
    """A mail reader would decode what looks like an encoded word."""
    return one_line(message.subject).replace("=?", "=\u200b?")


def as_text(
    message: Message, footer: Footer | None = None, escape: Callable[[str], str] = str
) -> str:
    """`escape` is applied to all that a page or a user wrote, except addresses."""

    def plain(text: str) -> str:
        return escape(one_line(text))

    parts = [message.opening] if message.opening else []
    for section in message.sections:
        heading = [plain(section.name)] if message.opening else []
        parts.append("\n".join([*heading, *_lines_of(section, plain, is_timed=bool(heading))]))
    if message.more_blocks:
        parts.append(f"And {counted(message.more_blocks, 'more block')}: {message.changes_url}")
    if footer:
        lines = ["-- ", f"From your pagequilt alert “{plain(footer.alert_name)}”."]
        lines.append(f"Change it: {footer.alert_url}")
        parts.append(
            "\n".join([*lines, f"Stop it: {footer.stop_url}"] if footer.stop_url else lines)
        )
    return "\n\n".join(parts)


def _lines_of(section: Section, plain: Callable[[str], str], *, is_timed: bool) -> Iterator[str]:
    if section.earlier:
        yield f"({counted(section.earlier, 'earlier change')} in the history)"
    for entry in section.entries:
        if is_timed:
            yield entry.time
        for line in entry.lines:
            yield f"• {plain(line.text)}"
            if line.link and line.link not in (section.url, line.new):
                yield f"  {_address(line.link)}"
        if entry.more:
            yield f"• … and {entry.more:,} more"
    yield f"Page: {_address(section.url)}"
    yield f"History: {section.history_url}"


def _address(url: str) -> str:
    return _MARKUP_IN_URL.sub(lambda found: quote(found[0], safe=""), url)


def as_html(message: Message, footer: Footer | None = None, *, spells_links: bool = False) -> str:
    """`spells_links` hides each address beside its link, for a text part made from the HTML."""
    template = templates().get_template("message.html")
    return template.render(message=message, footer=footer, spells_links=spells_links)


@cache
def templates() -> Environment:
    environment = templates_in(Path(__file__).parent / "templates")
    environment.filters.update(plain=one_line, counted=counted)
    return environment
