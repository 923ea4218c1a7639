"""The result of a render."""

from typing import Literal

from msgspec import Struct


class Link(Struct, frozen=True):
    url: str  # absolute, http or https
    text: str
    visible: bool
    scripted: bool = False  # a click handler leads there, not an href
    rel: str = ""


class Redirect(Struct, frozen=True):
    """An address that sent the visitor on."""

    url: str
    status: int
    by: Literal["http", "refresh", "script"]


class View(Struct, frozen=True):
    """A page as the visitor has it. Text has a line for each block."""

    html: str = ""
    title: str = ""
    text: str = ""
    hidden_text: str = ""
    links: tuple[Link, ...] = ()


class Rendered(View, frozen=True, kw_only=True):
    url: str
    status: int
    headers: dict[str, str]  # names in lower case
    redirects: tuple[Redirect, ...] = ()
    settled: bool = True  # False if the page was still busy when it was read
    outage: int | None = None  # a status with which the site failed a script's request for data
