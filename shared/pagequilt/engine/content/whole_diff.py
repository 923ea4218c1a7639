"""All of a version's lines, with what it lost and gained, item by item."""

from collections.abc import Iterator, Sequence

from pagequilt.engine.content.comparing import Difference
from pagequilt.engine.content.counterparts import counterparts
from pagequilt.engine.content.diffing import Op, Row, hunks, rows_of, same_rows
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import Content, Line


def whole_diff(new: Content, found: Difference | None) -> Iterator[Row]:
    """`found` is how `new` differs from the other version."""
    if found is None:
        yield from same_rows(new.lines)
        return
    for parts in counterparts(found):
        before = found.old.lines[parts.old.start : parts.old.stop]
        after = new.lines[parts.new.start : parts.new.stop]
        rows = _rows_between(before, after, found.gists)
        is_moved = bool(parts.only_in and before and after)
        if is_moved:  # it leaves one place and comes to another, with its own changes marked
            op: Op = "removed" if parts.only_in == "old" else "added"
            rows = (
                row._replace(op=op, other=row.text) if row.op == "same" else row
                for row in rows
                if row.op in (op, "same")
            )
        yield from (row._replace(item=parts.item, is_moved=is_moved) for row in rows)


def _rows_between(old: Sequence[Line], new: Sequence[Line], gists: Gists) -> Iterator[Row]:
    done = 0
    for left, right in hunks(old, new, gists):
        yield from same_rows(new[done : right.start])
        yield from rows_of(old[left.start : left.stop], new[right.start : right.stop], is_edit=True)
        done = right.stop
    yield from same_rows(new[done:])
