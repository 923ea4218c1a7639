"""What only a visitor sees of a page, and what only a crawler does."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from pagequilt.crawled import Content, Details
from pagequilt.engine.vectors import words
from pagequilt.engine.visit.rendered import Link


class Exclusive(Struct, omit_defaults=True):
    """What one side alone sees. The counts are whole, even where the lists are cut."""

    link_count: int = 0
    links: list[tuple[str, str]] = []  # URL and text
    line_count: int = 0
    lines: list[str] = []

    def cut(self, items: int, characters: int) -> "Exclusive":
        links = [(url, text[:characters]) for url, text in self.links[:items]]
        lines = [line[:characters] for line in self.lines[:items]]
        return Exclusive(self.link_count, links, self.line_count, lines)


def differences(details: Details) -> tuple[Exclusive, Exclusive]:
    """The visitor's and the crawler's. With one reading, only what it found hidden is known."""
    static, rendered = details.static, details.rendered
    if not (static and rendered):
        hidden = (link for link in details.content.links if not link.visible)
        return Exclusive(), _exclusive(hidden, details.content.hidden_text.splitlines())
    written = {link.url for link in static.links}
    seen = {link.url for link in rendered.links if link.visible}
    source_text = _all_text(static)
    return (
        _exclusive(
            (link for link in rendered.links if link.visible and link.url not in written),
            _lines_not_in(rendered.text, source_text),
        ),
        _exclusive(
            (link for link in [*static.links, *rendered.links] if link.url not in seen),
            _lines_not_in(f"{source_text}\n{rendered.hidden_text}", rendered.text),
        ),
    )


def _all_text(content: Content) -> str:
    return f"{content.text}\n{content.hidden_text}"


def _lines_not_in(text: str, other: str) -> list[str]:
    """Styles break lines elsewhere than tags do, so a line counts only if it has a new word."""
    known_lines = set(other.splitlines())
    lines = [line for line in dict.fromkeys(text.splitlines()) if line not in known_lines]
    known = set(words(other)) if lines else set()
    return [line for line in lines if not known.issuperset(words(line))]


def _exclusive(links: Iterable[Link], lines: Sequence[str]) -> Exclusive:
    texts = {link.url: link.text for link in links}
    return Exclusive(len(texts), list(texts.items()), len(lines), list(lines))
