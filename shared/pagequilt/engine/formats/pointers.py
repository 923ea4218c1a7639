"""JSON Pointers (RFC 6901), and the selectors that carry them: `[data-pointer="/books/0"]`."""

import json
import re

from pagequilt.engine.formats.data import ABSENT, Data, Path, Row, child_of
from pagequilt.engine.html.page import SelectorError

_POINTER = re.compile(r"(?:/(?:[^~/]|~[01])*+)*+")
_IN_SELECTOR = re.compile(r'\[data-pointer=("(?:[^"\\]|\\["\\bfnrt]|\\u00[01][0-9a-f])*+")\]')
_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def selector_for(pointer: str) -> str:
    if not _POINTER.fullmatch(pointer):
        raise SelectorError(
            f"{pointer!r} is not a JSON Pointer, which is like /books/0/price. "
            "In a key, write ~ as ~0 and / as ~1."
        )
    return f"[data-pointer={json.dumps(pointer, ensure_ascii=False)}]"


def pointer_in(selector: str) -> tuple[str, str] | None:
    """The pointer that a selector holds, and what follows it there."""
    found = _IN_SELECTOR.search(selector)
    return (json.loads(found[1], strict=False), selector[found.end() :]) if found else None


def pointer_to(path: Path) -> str:
    return "".join(f"/{str(key).replace('~', '~0').replace('/', '~1')}" for key in path)


def path_of(data: Data, pointer: str) -> Path:
    path: Path = ()
    for token in pointer.split("/")[1:]:
        key: str | int = token.replace("~1", "/").replace("~0", "~")
        if _INDEX.fullmatch(token) and isinstance(data, list):
            key = int(token)
        elif _INDEX.fullmatch(token) and isinstance(data, Row) and token not in data:
            key = next(iter([*data][int(token) :]), key)  # a column, by its place
        if (data := child_of(data, key)) is ABSENT:
            where = repr(pointer_to(path)) if path else "the top level"
            raise SelectorError(f"The pointer {pointer!r} names nothing: {where} has no {key!r}.")
        path = (*path, key)
    return path
