"""Printing a result for each page. A page that cannot be read fails alone."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from io import TextIOWrapper
from typing import Any

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.page import Page
from pagequilt.engine.shortening import shorten
from pagequilt.errors import PagequiltError
from pagequilt_launcher.control_characters import CONTROLS

Result = dict[str, Any]
_PREVIEW = 80  # characters


def preview_of(page: Page, node: LexborNode) -> str:
    """The first words that a visitor sees, or would see if a hidden block were opened."""
    if node.text_content:
        return " ".join(node.text_content.split())
    outline = page.outline
    index = outline.index_of(node)
    is_closed, text = not outline.is_shown(index), ""
    for run in range(outline.text_starts[index], outline.text_ends[index]):
        if is_closed or outline.is_shown(outline.text_owners[run]):
            text = f"{text} {outline.texts[run]}".lstrip()
        if len(text) > _PREVIEW:
            break
    return shorten(text, _PREVIEW)


def obstacle_of(page: Page) -> Result:
    # Imported late: `track` asks only when it has found nothing.
    from pagequilt.engine.obstacles import find_obstacle

    obstacle = find_obstacle(page)
    return {"obstacle": {"code": obstacle.code, "message": obstacle.message}} if obstacle else {}


def read_or_complain(name: str, read: Callable[[str], Result], unread: Result) -> Result:
    try:
        return read(name)
    except PagequiltError as error:
        print(CONTROLS.sub("", f"pagequilt: {name}: {error}"), file=sys.stderr)
        return {**unread, "error": str(error)}


def print_results(
    names: Sequence[str],
    *,
    read: Callable[[str], Result],
    unread: Result,
    plain_lines: Callable[[Result], Iterable[str]],
    as_json: bool,
) -> int:
    """Returns the exit status. `unread` stands in for the result of a page that failed."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    status = 0
    for place, name in enumerate(names):
        result = read_or_complain(name, read, unread)
        status |= "error" in result
        if as_json:
            print(json.dumps({"page": name, **result}))
        elif "error" not in result:
            notice = [f"  ! {result['obstacle']['message']}"] if "obstacle" in result else []
            for line in (*[""][:place], name, *notice, *plain_lines(result)):
                print(CONTROLS.sub("", line))
        sys.stdout.flush()
    return status
