"""Collect text, links and pictures into lines."""

import re
import unicodedata

from pagequilt.engine.content.model import CELL, LIKELY_GAP, SEAM, Line

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def _look_apart(last: str, first: str, tags: tuple[str, ...]) -> bool:
    """Minified pages leave no space between elements that their CSS sets apart."""
    starts_anew = first.isupper() and (last.islower() or last.isdigit() or last in ".:!?")
    return starts_anew or ("a" in tags and last.isalnum() and first.isalnum())


class LineWriter:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.size = 0  # characters in the finished lines
        self.parts: list[str] = []  # these four make the unfinished line
        self.links: list[str] = []
        self.images: list[str] = []
        self.times: list[tuple[str, str]] = []
        self.open_links = 0
        self.closed = ""  # the inline element that ended since the last text
        self.abutting: tuple[str, ...] = ()  # and the one that then began, with it

    def write(self, text: str) -> None:
        parts = self.parts
        if parts:
            if not (text[0].isspace() or parts[-1][-1].isspace()):
                is_apart = self.abutting and _look_apart(parts[-1][-1], text[0], self.abutting)
                parts.append(LIKELY_GAP if is_apart else SEAM)
            parts.append(text)
        elif not text.isspace():
            parts.append(text)
        self.closed, self.abutting = "", ()

    def end_line(self) -> None:
        # A link around blocks waits for the first of them.
        if self.parts or self.images or (self.links and not self.open_links):
            text = tidy("".join(self.parts))
            self.lines.append(Line(text, tuple(self.links), tuple(self.images), tuple(self.times)))
            self.size += len(text)
            self.parts, self.links, self.images, self.times = [], [], [], []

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
        start = cells[0][0]
        row = self.lines[start:]
        text = CELL.join(
            " ".join([line.text for line in self.lines[first:end] if line.text])
            for first, end in cells
        )
        self.lines[start:] = [
            Line(
                text,
                tuple([link for line in row for link in line.links]),
                tuple([image for line in row for image in line.images]),
                tuple([time for line in row for time in line.times]),
            )
        ]
