"""What a clip shows."""

import re
from collections.abc import Callable
from html import unescape

import msgspec

# The writer escapes both kinds of quote everywhere else, so text cannot pass for one of these.
_ASSET_ATTRIBUTE = re.compile(r' (src|srcset|poster|xlink:href)="(https?:[^"# ]*)([^"]*)"')
# A stored stylesheet names its mirrored files as `asset:NAME`.
_ASSET_IN_CSS = re.compile(r"url\('((?:https?|asset):[^'#]*)([^']*)'\)")

# On the elements of a clip that a visitor does not see, or sees struck out.
HIDDEN_MARK = ' data-pq-hidden=""'
INDENTED_MARK = f'{HIDDEN_MARK} data-pq-indented=""'  # its words are hidden, and its box is not
FOLDED_MARK = ' data-pq-hidden="folded"'  # in a closed <details>, which a tile's reader can open
STRUCK_MARK = ' data-pq-struck=""'

Locate = Callable[[str], str | None]


class Markup(msgspec.Struct, frozen=True, omit_defaults=True):
    """A sanitised block. Its images still name the source: `relink` before a browser sees it."""

    html: str
    wrappers: tuple[str, ...] = ()  # bare tags that `html` opens with, so a row is still a row
    # The block's ancestors, from <html> down, among empty stand-ins for their siblings.
    before: str = '<html data-pq="frame"><body data-pq="holder">'
    after: str = "</body></html>"
    quirks: bool = False  # the page is laid out in quirks mode
    assets: tuple[str, ...] = ()  # the URLs of its images
    sheets: str = ""  # a fingerprint of the page's stylesheets, if it has any
    words: str = ""  # all that a stylesheet could refer to; see `vocabulary`

    @property
    def has_assets(self) -> bool:
        return bool(self.assets or self.sheets)

    @property
    def block(self) -> str:
        """`html` without its wrappers. It goes between `before` and `after`."""
        opening = sum(len(f"<{tag}>") for tag in self.wrappers)
        closing = opening + len(self.wrappers)
        return self.html[opening : len(self.html) - closing]


def relink(html: str, locate: Locate) -> str:
    """Point each asset of written HTML at its copy, and drop those that have none."""

    def attribute(found: re.Match[str]) -> str:
        copy = locate(unescape(found[2]))
        return f' {found[1]}="{copy}{found[3]}"' if copy else ""

    return relink_css(_ASSET_ATTRIBUTE.sub(attribute, html), lambda url: locate(unescape(url)))


def relink_css(css: str, locate: Locate) -> str:
    def url(found: re.Match[str]) -> str:
        copy = locate(found[1])
        return f"url('{copy}{found[2]}')" if copy else "url('data:,')"

    return _ASSET_IN_CSS.sub(url, css)


def assets_in_css(css: str) -> list[str]:
    return list(dict.fromkeys(url for url, _ in _ASSET_IN_CSS.findall(css)))
