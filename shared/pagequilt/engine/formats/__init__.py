"""Other formats as pages: each is turned into a small, regular HTML document.

JSON, feeds, XML and CSV are data, whose values are known by their keys. Text and PDF are prose,
which the matcher follows as it does any page.
"""

from collections.abc import Sequence

from pagequilt.engine.css.bundle import Bundle
from pagequilt.engine.formats.pages import CONVERTED, ConvertedPage, DataPage, Wanted
from pagequilt.engine.formats.pointers import pointer_in, selector_for
from pagequilt.engine.html.page import Page, for_parser
from pagequilt.web.media_types import format_of

__all__ = [
    "CONVERTED",
    "ConvertedPage",
    "DataPage",
    "Wanted",
    "pointer_in",
    "read_page",
    "selector_for",
]


def read_page(
    body: bytes,
    content_type: str,
    url: str = "",
    bundle: Bundle | None = None,
    *,
    rendered: bool = False,
    only: Sequence[Wanted] | None = None,
) -> Page:
    """With `only`, a page of data holds just those parts. Raises InputError if it is broken."""
    format = "html" if rendered else format_of(content_type, body, url)
    if format == "html":
        return Page(for_parser(body, content_type, url), url, bundle, rendered=rendered)
    # Imported late: most commands and workers only ever meet HTML.
    from pagequilt.engine.formats.converting import convert

    return convert(format, body, content_type, url, only)
