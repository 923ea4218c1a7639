"""A PDF as sections, paragraphs and tables. Where its pages break leaves no trace."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import groupby, pairwise

from pagequilt.engine.formats.pdf_lines import Cell, Line, read_lines
from pagequilt.engine.formats.writing import cell_html
from pagequilt.errors import InputError

_HEADING_HEIGHT = 1.15  # times that of the usual line
_LONGEST_HEADING = 150  # characters
_PARAGRAPH_GAP = 0.6  # of a line's height, between it and the next
_ROW_PITCH = 3  # line heights, within which a row follows its header
_FULL_LINE = 0.8  # of the usual width; a shorter one ends its paragraph
_PAGE_WORDS = re.compile(r"(?i)(?:\W|page|seite|p[aá]gina)*")
_BULLET = re.compile(r"[•◦▪●■*–-]|\(?\w{1,2}[.)]")
_FIGURE = re.compile(r"\W{0,2}\d[\d.,: ]*\W?")


# The picker asks about one snapshot many times over.
@lru_cache(maxsize=1)
def read_pdf(body: bytes) -> tuple[str, str]:
    """Its title and its HTML."""
    title, pages = read_lines(body)
    if not any(pages):
        raise InputError(
            "The PDF has no text layer, as a scan has none. Text in pictures cannot be read."
        )
    lines, margins = _without_margins(pages)
    sections = _sections([*map(_without_bullet, lines)]) if lines else ()
    return title, "".join([*sections, *(f"<p>{escape(text)}</p>" for text in margins)])


def _without_margins(pages: list[list[Line]]) -> tuple[list[Line], list[str]]:
    """The lines that flow from page to page, and the running heads and feet less their numbers."""
    edges = [_edges_of(page, number) for number, page in enumerate(pages, 1)]
    counts = Counter(each for edge in edges for wordings in edge.values() for each in wordings)
    flowing: list[Line] = []
    running: dict[str, None] = {}
    for page, edge in zip(pages, edges, strict=True):
        for at, line in enumerate(page):
            wordings = edge.get(at, ())
            if any(_PAGE_WORDS.fullmatch(text) for text, _ in wordings if text != line.text):
                continue
            if usual := [each for each in wordings if counts[each] > max(1, len(pages) / 2)]:
                running[usual[0][0]] = None
            else:
                flowing.append(line)
    return flowing, list(running)


def _edges_of(page: list[Line], number: int) -> dict[int, list[tuple[str, int]]]:
    """Its highest and lowest lines, as they read with and without the page's number."""
    ordered = sorted(range(len(page)), key=lambda at: page[at].top)
    edges = {}
    for at in (*ordered[:1], *ordered[-1:]):
        line, below = page[at], page[at + 1 : at + 2]
        # A table's header repeats too, and is for the table to drop.
        if not (below and len(line.cells) == len(below[0].cells) > 1 and _is_near(line, below[0])):
            text = line.text
            numbers = re.finditer(rf"\b{number}(?:\s*(?:/|of|von|sur|de|di)\s*\d+$|\b)", text)
            texts = [text, *(text[: each.start()] + text[each.end() :] for each in numbers)]
            edges[at] = [(each, round(line.top)) for each in dict.fromkeys(texts)]
    return edges


def _is_near(above: Line, line: Line) -> bool:
    return 0 < above.top - line.top < _ROW_PITCH * above.height


def _without_bullet(line: Line) -> Line:
    """A bullet or a number before a lone text makes no table."""
    if len(line.cells) == 2 and _BULLET.fullmatch(line.cells[0].text):
        return line._replace(cells=[Cell(line.text, line.cells[0].left, line.cells[1].right)])
    return line


def _sections(lines: list[Line]) -> Iterator[str]:
    heights: Counter[int] = Counter()
    for line in lines:
        heights[round(line.height)] += len(line.text)
    least = _HEADING_HEIGHT * (heights.most_common(1)[0][0] + 0.5)
    widths = sorted(line.cells[0].right - line.cells[0].left for line in lines)
    width = widths[9 * len(widths) // 10]

    def role(line: Line) -> str:
        if len(line.cells) > 1:
            return "row"
        return "heading" if line.height > least and len(line.text) < _LONGEST_HEADING else "text"

    yield "<section>"
    for at, (kind, run) in enumerate(groupby(lines, role)):
        if kind == "heading":
            yield "</section><section>" if at else ""
            yield from (f"<h2>{escape(text)}</h2>" for text in _paragraphs([*run], 0))
        elif kind == "text":
            yield from (f"<p>{escape(text)}</p>" for text in _paragraphs([*run], width))
        else:
            yield _table([*run])
    yield "</section>"


def _paragraphs(lines: list[Line], usual_width: float) -> Iterator[str]:
    texts = [lines[0].text]
    for above, line in pairwise(lines):
        (cell,) = above.cells
        is_full = cell.right - cell.left >= _FULL_LINE * usual_width and len(cell.text) > 40
        is_joined = above.top - above.bottom > 1.5 * above.height
        is_near = above.bottom - line.top < _PARAGRAPH_GAP * above.height
        is_alike = abs(above.height - line.height) < 1
        is_item = _BULLET.fullmatch(line.text.partition(" ")[0])
        goes_on = is_full or line.text[0].islower() or (is_joined and cell.text[-1] not in ".:")
        if not (goes_on and is_near and is_alike) or is_item:
            yield " ".join(texts)
            texts = []
        texts.append(line.text)
    yield " ".join(texts)


def _table(lines: list[Line]) -> str:
    fullest = max(lines, key=lambda line: len(line.cells)).cells
    first, *rest = rows = [_in_columns(line.cells, fullest) for line in lines]
    # Two columns may as well be names and their values.
    has_header = not any(map(_FIGURE.fullmatch, first)) and any(
        len(row) > 2 or _FIGURE.fullmatch(row[-1]) for row in rest[:1]
    )
    head = f"<thead>{_row(first, 'th')}</thead>" if has_header else ""
    body = [row for row in rest if row != first] if has_header else rows
    return f"<table>{head}<tbody>{''.join([_row(row, 'td') for row in body])}</tbody></table>"


def _in_columns(cells: list[Cell], columns: list[Cell]) -> list[str]:
    """A row with blank cells has the others under the nearest columns."""
    if len(cells) == len(columns):
        return [cell.text for cell in cells]
    texts = [""] * len(columns)
    for cell in cells:
        gaps = [max(each.left, cell.left) - min(each.right, cell.right) for each in columns]
        at = gaps.index(min(gaps))
        texts[at] = f"{texts[at]} {cell.text}".lstrip()
    return texts


def _row(texts: list[str], tag: str) -> str:
    return f"<tr>{''.join([cell_html(escape(text), tag) for text in texts])}</tr>"
