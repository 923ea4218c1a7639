"""Lists of addresses as people paste or save them: lines, tables, bookmarks and sitemaps."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from pagequilt.errors import InputError
from pagequilt.web.urls import read_typed_url

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\x1a"))
_LINE_END = re.compile(r"\r\n|[\r\n\u2028\u2029]")
_COMMENT = re.compile(r'"?#|// |```|sep=.$|\[InternetShortcut]$')
_BULLET = re.compile(r"(?:[-*+•\u2013]|\d{1,5}[.)])\s+(?:\[[ xX]]\s+)?|URL=")
_WITH_SCHEME = re.compile(r'https?://(?:(?![,;|]https?://)[^\s<>"“”])+', re.I)
_OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{1,20}://\S+", re.I)
_BARE = re.compile(
    r"(?:(?:[\w-]{1,63}\.){1,9}(?P<ending>[^\W\d_]{2,24}|xn--[\w-]+)|localhost|\d{1,3}(?:\.\d{1,3}){3})"
    r"(?::\d{1,5})?(?:[/?#]\S*)?"
)
_FILE_ENDINGS = frozenset({"csv", "tsv", "txt", "xls", "xlsx", "html", "htm", "pdf", "json", "xml"})
_MARKDOWN = re.compile(r"\[([^\[\]]{0,500})]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)")
_MARKUP_LINK = re.compile(
    r"""<a\s[^<>]*?href=["']([^"'<>]*)["'][^<>]*>([^<]*)|<loc>([^<]*)</loc>""", re.I
)
_ADDRESS_COLUMN = re.compile(r"(?:\w+[ _-])?(?:url|uri|address|link|website|site)s?", re.I)
_TITLE_COLUMN = re.compile(r"(?:\w+[ _-])?(?:title|name|label)", re.I)
_AROUND_TITLE = " \t\u00a0-\u2013\u2014|:,;=<>()[]{}\"'“”"
_MOST_LINES_OF_A_CELL = 10
_CLOSERS = {")": "(", "]": "[", "}": "{", "'": "'"}


@dataclass(frozen=True)
class Address:
    line: int  # from 1
    text: str  # as it was written
    url: str | None = None  # in normal form; None if there is a problem
    title: str = ""
    problem: str | None = None


def addresses_in(text: str) -> list[Address]:
    """Every address in order, repeats too, and each line that has none, with the reason.

    Blank lines, comments and a table's header are no entries.
    """
    text = text.translate(_INVISIBLE)
    if text.lstrip().startswith("<") and _MARKUP_LINK.search(text):
        return list(_in_markup(text))
    lines = [(number, line.strip(" ")) for number, line in enumerate(_LINE_END.split(text), 1)]
    lines = [(n, line) for n, line in lines if re.search(r"\w", line) and not _is_comment(line)]
    delimiter = _delimiter([line for _, line in lines])
    found: list[Address] = []
    header: list[str] = []
    for number, line in _whole_rows(lines) if delimiter else lines:
        cells = _cells(line, delimiter)
        if _is_header(cells):
            header = cells
        else:
            found += _in_row(number, cells, header) or [_without_address(number, line)]
    return found


def _is_comment(line: str) -> bool:
    is_header = line[1:2] in tuple(",;\t")  # its first column is called "#"
    return bool(_COMMENT.match(line)) and not is_header


def _whole_rows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A quoted cell may go on for a few lines."""
    at = 0
    while at < len(lines):
        is_open = lines[at][1].count('"') % 2
        later = range(at + 1, min(at + _MOST_LINES_OF_A_CELL, len(lines))) if is_open else ()
        end = next((each for each in later if lines[each][1].count('"') % 2), at)
        texts = [text for _, text in lines[at : end + 1]]
        if sum(bool(_WITH_SCHEME.search(text)) for text in texts) > 1:
            end, texts = at, texts[:1]  # those were two stray quotes
        yield lines[at][0], " ".join(texts)
        at = end + 1


def _in_markup(text: str) -> Iterator[Address]:
    line, counted = 1, 0
    for link in _MARKUP_LINK.finditer(text):
        line, counted = line + text.count("\n", counted, link.start()), link.start()
        yield _address(line, unescape(link[1] or link[3] or "").strip(), unescape(link[2] or ""))


def _delimiter(lines: list[str]) -> str | None:
    """Commas and semicolons also occur in addresses, so they need more evidence than a tab."""
    tables = {each: [_cells(line, each) for line in lines[:200]] for each in "\t;,|"}
    for delimiter, rows in tables.items():
        if any(len(row) > 1 and _is_header(row) for row in rows):
            return delimiter
    if any("\t" in line.strip() for line in lines):
        return "\t"
    for delimiter, rows in tables.items():
        rows = [row for row in rows if any(map(_WITH_SCHEME.search, row))]
        if len({len(row) for row in rows}) == 1 and any(map(_is_plainly_cells, rows)):
            return delimiter
    return None


def _is_plainly_cells(row: list[str]) -> bool:
    if len(row) < 2:
        return False
    if not _WITH_SCHEME.search(row[0]):
        return any(map(_WITH_SCHEME.fullmatch, row))
    goes_on = row[1] and not (row[1][0].isupper() or " " in row[1])
    return bool(_WITH_SCHEME.fullmatch(row[0])) and "?" not in row[0] and not goes_on


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None or len(line) > csv.field_size_limit():
        return [line.strip()]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _is_header(cells: list[str]) -> bool:
    names_addresses = any(_ADDRESS_COLUMN.fullmatch(cell.strip('":')) for cell in cells)
    return names_addresses and not any(map(_WITH_SCHEME.search, cells))


def _in_row(line: int, cells: list[str], header: list[str]) -> list[Address]:
    named = list(zip(header, cells, strict=False))
    columns = [cell for name, cell in named if _ADDRESS_COLUMN.fullmatch(name)]
    for candidates in (columns, cells):
        for may_be_bare in (False, True):
            if found := [each for cell in candidates for each in _in_cell(cell, may_be_bare)]:
                titles = [cell for name, cell in named if _TITLE_COLUMN.fullmatch(name)]
                title = next(iter(titles or _words_among(cells, found)), "")
                return [_address(line, text, own or title) for text, own in found]
    return []


def _words_among(cells: list[str], found: list[tuple[str, str]]) -> list[str]:
    if len(found) > 1:
        return []
    return [cell for cell in cells if found[0][0] not in cell and re.search(r"[^\W\d]", cell)]


def _in_cell(cell: str, may_be_bare: bool) -> list[tuple[str, str]]:
    """Each address with its title."""
    if bullet := _BULLET.match(cell):
        cell = cell[bullet.end() :]
    if links := _MARKDOWN.findall(cell):
        rest = _in_cell(_MARKDOWN.sub(" ", cell), may_be_bare=False)
        return [(url, title) for title, url in links] + [(url, "") for url, _ in rest]
    if _OTHER_SCHEME.fullmatch(cell) and not _WITH_SCHEME.match(cell):
        return [(cell, "")]
    found = [_trimmed(each, is_alone=each == cell) for each in _WITH_SCHEME.findall(cell)]
    if may_be_bare:
        words = [word.strip(_AROUND_TITLE) for word in cell.split()]
        found = [word for word in words if _is_bare_address(word)]
    if len(found) == 1:
        before, _, after = cell.partition(found[0])
        title = before.removeprefix("=HYPERLINK").strip(_AROUND_TITLE) or after.lstrip(".")
        return [(found[0], title.strip(_AROUND_TITLE))]
    return [(each, "") for each in found]


def _is_bare_address(word: str) -> bool:
    bare = _BARE.fullmatch(word)
    return bare is not None and (bare["ending"] or "").lower() not in _FILE_ENDINGS


def _trimmed(address: str, *, is_alone: bool) -> str:
    """Without the punctuation of the sentence or list around it."""
    for _ in range(5):
        last, rest = address[-1], address[:-1]
        is_unopened = last in _CLOSERS and rest.count(_CLOSERS[last]) <= rest.count(last)
        if not (is_unopened or last in (",;" if is_alone else ",;.:!|")):
            break
        address = rest
    return address


def _address(line: int, text: str, title: str) -> Address:
    try:
        return Address(line, text, read_typed_url(text), " ".join(title.split()))
    except InputError as error:
        return Address(line, _shown(text), problem=str(error))


def _without_address(line: int, text: str) -> Address:
    return Address(line, _shown(text), problem="This line holds no web address.")


def _shown(text: str) -> str:
    """Short, and without a password."""
    return re.sub(r"(?<=://)[^/\s]*@", "…@", text[:1000].strip())[:200]
