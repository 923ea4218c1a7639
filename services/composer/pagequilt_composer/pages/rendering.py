"""The HTML of a personal page, which needs no script."""

from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

from jinja2 import Environment

from pagequilt.durations import DAY, HOUR, MINUTE
from pagequilt.plurals import counted
from pagequilt_composer.clips.answers import SANDBOX
from pagequilt_composer.http.markup import templates_in
from pagequilt_composer.pages.views import PageView

_UNITS = (("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def render_page(page: PageView, now: float, *, is_owner: bool) -> bytes:
    template = _templates().get_template("page.html")
    tiles = {tile.component_id: tile for tile in page.tiles}
    notes = {note.id: note for note in page.notes}
    tables = {table.group_id: table for table in page.tables}
    return template.render(
        page=page,
        tiles=tiles,
        notes=notes,
        tables=tables,
        now=now,
        is_owner=is_owner,
        sandbox=SANDBOX,
    ).encode()


def render_refusal(message: str, sign_in_url: str | None) -> bytes:
    template = _templates().get_template("refusal.html")
    return template.render(message=message, sign_in_url=sign_in_url).encode()


def age(moment: datetime, now: float) -> str:
    seconds = now - moment.timestamp()
    for unit, length in _UNITS:
        if (count := int(seconds // length)) > 0:
            return f"{counted(count, unit)} ago"
    return "just now"


@cache
def _templates() -> Environment:
    templates = templates_in(Path(__file__).parent / "templates")
    templates.filters["age"] = age
    templates.filters["host"] = lambda url: urlsplit(url).netloc.removeprefix("www.") or url
    templates.filters["hue"] = lambda name: crc32(name.encode()) % 360
    return templates
