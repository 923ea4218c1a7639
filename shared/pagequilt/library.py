"""The engine for use in other programs, with no server. docs/python.md is its manual.

Pages are read in the calling process, with no limit on time or memory.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec

from pagequilt.engine import fields as _fields
from pagequilt.engine import following
from pagequilt.engine.content import read_content
from pagequilt.engine.css.bundle import Bundle, Copy, name_of
from pagequilt.engine.css.compiling import compile_sheet
from pagequilt.engine.fields import Field
from pagequilt.engine.following import Follows, Found, Signature
from pagequilt.engine.formats import read_page
from pagequilt.engine.html.page import Page
from pagequilt.engine.vectors import Kind
from pagequilt.errors import InputError
from pagequilt.web.urls import resolve

__all__ = [
    *("Block", "Field", "InputError", "Match", "Page", "SelectorError", "Signature"),
    *("dumps", "extract", "extract_each", "follow", "learn", "load", "loads", "parse", "save"),
    "segment",
]

AnyPage = Page | str | bytes


@dataclass(frozen=True)
class Block:
    """A part of a page that is worth following."""

    selector: str
    title: str
    kind: Kind
    score: float  # 0 to 1
    parent: int | None  # the place, in the same list, of the block around it
    text: str


@dataclass(frozen=True)
class Match:
    """Where a block is now. It is false, and its first four are None, if the block is missing."""

    selector: str | None
    text: str | None
    value: bool | float | str | None
    currency: str | None
    confidence: float  # 0 to 1
    reason: str
    signature: Signature = field(repr=False)  # with what this page taught; use it for the next

    def __bool__(self) -> bool:
        return self.selector is not None


class _Saved(msgspec.Struct):
    pagequilt_signature: Literal[1]  # the version of this file's format
    signature: Signature


def parse(
    body: str | bytes,
    url: str = "",
    *,
    content_type: str = "text/html",
    stylesheets: Mapping[str, str] | None = None,
) -> Page:
    """Read a page once, for any number of questions.

    `url` resolves its links, and its country helps to read prices. `content_type` gives the
    encoding of bytes, or another format such as JSON. `stylesheets` has the text of linked sheets
    by their addresses; they decide what is hidden or struck out.
    """
    sheets = {resolve(url, at) or at: css for at, css in (stylesheets or {}).items()}
    bundle = Bundle(
        {at: Copy(at, name_of(css)) for at, css in sheets.items()},
        {name_of(css): compile_sheet(css) for css in sheets.values()},
    )
    if isinstance(body, str):
        body = body.encode(errors="replace")
        content_type = f"{content_type.partition(';')[0]}; charset=utf-8"
    return read_page(body, content_type, url, bundle)


def segment(page: AnyPage) -> list[Block]:
    """The page's components, best first."""
    from pagequilt.engine import segmentation  # only this function needs its model

    page = _parsed(page)
    return [
        Block(
            page.selector_of(block.node),
            block.title,
            block.kind,
            block.score,
            block.parent,
            read_content(page, block.node).text,
        )
        for block in segmentation.segment(page)
    ]


def learn(page: AnyPage, selector: str, *, follows: Follows | None = None) -> Signature:
    """Learn the element that a CSS selector names. The selector is used this once.

    A `"thing"` moves with its name, and a `"place"` shows whatever is there. Without `follows`,
    that is inferred. Raises `SelectorError` unless the selector matches one element, or one in
    each item of a list.
    """
    return _fields.learn_field(_parsed(page), selector, follows)


def follow(page: AnyPage, signature: Signature) -> Match:
    """Find the same block in a later version of its page."""
    page = _parsed(page)
    (answer,), (learnt,) = following.advance(page, [signature])
    if not isinstance(answer, Found):
        return Match(None, None, None, None, answer.confidence, answer.reason, learnt)
    read = _fields.read_field(page, answer.node, _fields.kind_of(signature))
    text = read_content(page, answer.node).text if read.text is None else read.text
    selector, sure = page.selector_of(answer.node), answer.confidence
    return Match(selector, text, read.value, read.currency, sure, answer.reason, learnt)


def extract(page: AnyPage, fields: Mapping[str, Signature] | None = None) -> dict[str, Field]:
    """Fields that were learnt on a page like this one.

    Without `fields`, they are the `name`, `price` and `in_stock` of the page's product.
    """
    page = _parsed(page)
    return _fields.extract_product(page) if fields is None else _fields.extract_like(page, fields)


def extract_each(page: AnyPage, fields: Mapping[str, Signature]) -> list[dict[str, Field]]:
    """A row for each item of a list, from fields that were learnt in one item."""
    return _fields.extract_each(_parsed(page), fields)


def dumps(signature: Signature) -> str:
    """A signature as JSON. It holds some words of the page that it was learnt on."""
    return msgspec.json.encode(_Saved(1, signature)).decode()


def loads(text: str | bytes) -> Signature:
    """What `dumps` wrote. Raises `InputError` for anything else."""
    try:
        return msgspec.json.decode(text, type=_Saved).signature
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"This is not a saved signature: {error}.") from None


def save(signature: Signature, path: str | PathLike[str]) -> None:
    """Write a signature to a file."""
    Path(path).write_text(dumps(signature), "utf-8")


def load(path: str | PathLike[str]) -> Signature:
    """Read what `save` wrote."""
    return loads(Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf"))


def _parsed(page: AnyPage) -> Page:
    if isinstance(page, Page):
        return page
    if not isinstance(page, str | bytes):
        raise TypeError(f"A page is its HTML, or what `parse` gave; not a {type(page).__name__}.")
    if isinstance(page, str) and page.startswith(("http://", "https://")) and "<" not in page:
        raise InputError("This is an address. Fetch the page, and pass its HTML.")
    return parse(page)
