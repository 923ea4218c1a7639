"""Collect text, links and pictures into lines."""

import re
import unicodedata
from collections.abc import Sequence

from msgspec.structs import replace

from pagequilt.engine.content.model import CELL, LIKELY_GAP, SEAM, Line, plain

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def tidy_row(cells: list[str]) -> str:
    whole = " ".join(cells)
    is_tidy = whole.isascii() and whole.isprintable() and "  " not in f" {whole} "
    return CELL.join(cells if is_tidy else map(tidy, cells))


def _are_apart(last: str, first: str, tags: tuple[str, ...]) -> bool:
    """Minified pages leave no space between elements that their CSS sets apart."""
    starts_anew = first.isupper() and (last.islower() or last.isdigit() or last in ".:!?")
    return starts_anew or ("a" in tags and last.isalnum() and first.isalnum())


class LineWriter:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.size = 0  # characters in the finished lines
        self.parts: list[str] = []  # these five make the unfinished line
        self.links: list[str] = []
        self.images: list[str] = []
        self.times: list[tuple[str, str]] = []
        self.states: list[str] = []
        self.open_links = 0
        self.closed = ""  # the inline element that ended since the last text
        self.abutting: tuple[str, ...] = ()  # and the one that then began, with it

    @property
    def is_mid_line(self) -> bool:
        return bool(self.parts or self.links or self.images or self.times or self.states)

    def write(self, text: str) -> None:
        parts = self.parts
        if parts:
            if not (text[0].isspace() or parts[-1][-1].isspace()):
                is_apart = self.abutting and _are_apart(parts[-1][-1], text[0], self.abutting)
                parts.append(LIKELY_GAP if is_apart else SEAM)
            parts.append(text)
        elif not text.isspace():
            parts.append(text)
        self.closed, self.abutting = "", ()

    def end_line(self) -> None:
        # A link around blocks waits for the first of them.
        if self.parts or self.images or self.states or (self.links and not self.open_links):
            text = tidy("".join(self.parts))
            links, images = tuple(self.links), tuple(self.images)
            self.lines.append(Line(text, links, images, tuple(self.times), tuple(self.states)))
            self.size += len(text)
            self.parts, self.links, self.images, self.times, self.states = [], [], [], [], []

    def add_line(self, text: str) -> None:
        """A whole line of text, after `end_line`."""
        if self.links or self.times:  # of a link around it
            self.write(text)
            self.end_line()
            return
        self.lines.append(Line(text := tidy(text)))
        self.size += len(text)
        self.closed, self.abutting = "", ()

    def add_row(self, text: str, size: int) -> None:
        """A finished line, with `size` characters in its cells and the links that wait."""
        self.lines.append(Line(text, tuple(self.links)))
        self.links.clear()
        self.size += size
        self.closed, self.abutting = "", ()

    def add_state(self, state: str, mark: tuple[int, int]) -> None:
        """Note what holds for the text written after `mark`, on the last line of that text."""
        text = plain(self.text_since(mark))
        if self.parts or len(self.lines) == mark[0]:
            if text:
                self.states.append(state if self.times else f"{state}: {text}")
        elif text:
            last = self.lines[-1]
            self.lines[-1] = replace(last, states=(*last.states, state))

    def mark(self) -> tuple[int, int]:
        return len(self.lines), len(self.parts)

    def text_since(self, mark: tuple[int, int]) -> str:
        """The first line of text written after `mark`."""
        line, part = mark
        if line == len(self.lines):
            return tidy("".join(self.parts[part:])).strip(SEAM)
        finished = (self.lines[index].text for index in range(line, len(self.lines)))
        return next(filter(None, finished), "") or tidy("".join(self.parts))

    def join_cells(self, cells: list[tuple[int, int]]) -> None:
        """Make one line of the last lines, which these ranges divide into cells."""
        self.lines[cells[0][0] :] = [joined([self.cell(*each) for each in cells], CELL)]

    def cell(self, start: int, end: int) -> Line:
        return self.lines[start] if end == start + 1 else joined(self.lines[start:end], " ")


def joined(lines: Sequence[Line], gap: str) -> Line:
    text = gap.join([line.text for line in lines if line.text or gap == CELL])
    if not [line for line in lines if line.links or line.images or line.times or line.states]:
        return Line(text)
    return Line(
        text,
        tuple([link for line in lines for link in line.links]),
        tuple([image for line in lines for image in line.images]),
        tuple([time for line in lines for time in line.times]),
        tuple([state for line in lines for state in line.states]),
    )
