"""The rows of a long table that hold nothing but cells of text, or of one link each.

They are recognised in the parser's own writing of the table, so that whoever reads or copies a
block need not visit each cell. The result must be what that visit would give.
"""

import re
from html import unescape
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.visibility import Visibility

FEWEST_ROWS = 200  # with fewer, trying all of a page's style rules costs more than it saves
_SILENT = r'(?: (?:class|id|align|valign|width|data-pq-(?:value|key|title))(?:="[^"<>]*+")?)*+'
_LINK = r'\s*+<a(?: (?:href|class|title|target|rel)="[^"<>]*+")++>[^<]*+</a>\s*+'
_CELL = rf'<td(?: (?:class|align|valign|width)="[^"<>&]*+")*+>(?:{_LINK}|[^<]*+)</td>'
_AFTER_TR = re.compile(rf"{_SILENT}>((?:\s*+{_CELL})++\s*+)</tr>", re.ASCII)
_ATTRIBUTE = re.compile(r' (\w+)="([^"]*)"')

_known: WeakKeyDictionary[Visibility, dict[int, dict[int, str]]] = WeakKeyDictionary()


def plain_rows(body: LexborNode, visibility: Visibility) -> dict[int, str]:
    """For a <tbody>, the HTML inside each such row, by the row's `mem_id`.

    Nothing in these rows is hidden or struck out, unless the body is.
    """
    known = _known.setdefault(visibility, {})
    if body.mem_id not in known:
        known[body.mem_id] = _find(body, visibility)
    return known[body.mem_id]


def attributes_in(tag: str) -> dict[str, str | None]:
    """Of a start tag in such a row."""
    pairs = _ATTRIBUTE.findall(tag)
    return {name: unescape(value) for name, value in pairs} if "&" in tag else dict(pairs)


def _find(body: LexborNode, visibility: Visibility) -> dict[int, str]:
    ids = [child.mem_id for child in body.iter() if child.tag == "tr"]
    if len(ids) < FEWEST_ROWS:
        return {}
    pieces = (body.html or "").split("<tr")[1:]
    if len(pieces) != len(ids):
        return {}  # a nested table or a comment has rows too
    rows = {id: row[1] for id, row in zip(ids, map(_AFTER_TR.match, pieces), strict=True) if row}
    for node in visibility.styled(body) if rows else ():
        for _ in ("link", "cell", "row"):
            rows.pop(node.mem_id, None)
            node = node.parent or node
    return rows
