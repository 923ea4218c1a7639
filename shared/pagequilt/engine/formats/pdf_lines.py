"""The lines of a PDF's text layer, with their places, as PDFium reads them."""

import re
from collections.abc import Iterator
from ctypes import byref
from math import inf
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pagequilt.errors import InputError

MOST_PAGES = 1000
_CELL_GAP = 0.8  # of a line's height; justified text keeps its words nearer
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_GAP = re.compile(r"\s+")
_BROKEN_WORD = "\ufffe"  # PDFium's mark for a hyphen that ends a line, which it joins to the next


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    cells: list[Cell]  # more than one where wide gaps divide it
    top: float  # in points, from the foot of the page
    bottom: float  # lower than its height explains, if it was joined to the next
    height: float

    @property
    def text(self) -> str:
        return " ".join([cell.text for cell in self.cells])


def read_lines(body: bytes) -> tuple[str, list[list[Line]]]:
    """The title, and the lines of each page."""
    try:
        with pdfium.PdfDocument(body) as document:
            if len(document) > MOST_PAGES:
                raise InputError(
                    f"The PDF has {len(document):,} pages; the limit is {MOST_PAGES:,}."
                )
            title = document.get_metadata_value("Title")
            return title, [_lines_on(document[at]) for at in range(len(document))]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("The PDF is locked with a password, so it cannot be read.") from None
        raise InputError("The PDF is damaged or cut short, so it cannot be read.") from None


def _lines_on(page: Any) -> list[Line]:
    lines = _in_reading_order(_lines_in(page.get_textpage()))
    page.close()
    return lines


def _in_reading_order(drawn: Iterator[Line]) -> list[Line]:
    """As they were drawn, which keeps columns apart; but a line goes before those under it."""
    lines: list[Line] = []
    lowest = inf
    for line in drawn:
        place = len(lines)
        if line.top > lowest:
            place = next((at for at, each in enumerate(lines) if _is_under(each, line)), place)
        lines.insert(place, line)
        lowest = min(lowest, line.top)
    return lines


def _is_under(lower: Line, upper: Line) -> bool:
    return (
        lower.top < upper.top - upper.height / 2
        and lower.cells[0].left < upper.cells[-1].right
        and upper.cells[0].left < lower.cells[-1].right
    )


def _lines_in(layer: Any) -> Iterator[Line]:
    handle, box = layer.raw, raw.FS_RECTF()
    out, measure = byref(box), raw.FPDFText_GetLooseCharBox
    text = layer.get_text_range(errors="replace")
    places = _places_of(text, layer)
    for line in _LINE.finditer(text):
        start, end = line.span()
        measure(handle, places[start], out)
        left, top, height = box.left, box.top, abs(box.top - box.bottom)
        cells = []
        for gap in _GAP.finditer(text, start, end):
            measure(handle, places[gap.start() - 1], out)
            right, bottom = box.right, box.bottom
            measure(handle, places[gap.end()], out)
            if abs(box.bottom - bottom) > height:  # PDFium has joined two lines
                cells.append(Cell(_tidy(text[start : gap.start()]), left, right))
                yield Line(cells, top, bottom, height)
                cells, start = [], gap.end()
                left, top, height = box.left, box.top, abs(box.top - box.bottom)
            elif box.left - right > _CELL_GAP * height:
                cells.append(Cell(_tidy(text[start : gap.start()]), left, right))
                start, left = gap.end(), box.left
        measure(handle, places[end - 1], out)
        yield Line([*cells, Cell(_tidy(text[start:end]), left, box.right)], top, box.bottom, height)


def _places_of(text: str, layer: Any) -> range | list[int]:
    """For each character of the text, PDFium's number. They differ where it left some out."""
    if len(text) == layer.count_chars():
        return range(len(text))
    places, at = [], 0
    for character in text:
        places.append(raw.FPDFText_GetCharIndexFromTextIndex(layer.raw, at))
        at += 1 + (character > "\uffff")
    return places


def _tidy(text: str) -> str:
    return text.replace(_BROKEN_WORD, "")
