"""Which one file an image shows, once scripts and the browser have made their choices."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.css.media import holds_at_desktop

Attributes = Mapping[str, str | None]

TILE_PIXELS = 800  # fills a wide tile, or a usual one on a dense screen
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo"),
    *("data-cfsrc", "data-actualsrc", "data-delayed-url", "data-img-src"),
)
LAZY_BACKGROUNDS = ("background", "data-bg", "data-background-image", "data-bg-src")
_SHOWN_EVERYWHERE = re.compile(r"|image/(?:avif|webp|jpe?g|png|gif|svg\+xml)", re.I)
# A URL runs to the next space and may hold commas, as the HTML standard reads a srcset.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|\s+([^,]*)|$)")
_DESCRIPTOR = re.compile(r"(\d{0,5}\.?\d{1,5})([wx])\b")
_DECORATION = re.compile(r"logo|icon|spin|loader|loading|pixel|spacer|brand|avatar|captcha")
_PIXELS = re.compile(r"(?:^|,)\s*(\d{1,5})(?:px)?\s*$")


class Choice(NamedTuple):
    reference: str
    descriptor: str = ""  # as in a srcset; it sets the size at which the file is shown
    sizes: str = ""
    is_lazy: bool = False


def choose_image(image: LexborNode) -> Choice | None:
    attributes = image.attributes
    picture = image.parent
    if picture is not None and picture.tag == "picture":
        for source in picture.iter():
            if source.tag == "source" and (choice := _from_source(source.attributes)):
                return choice
    return (
        _from_set(attributes, _LAZY_SETS)
        or _from_source_attribute(attributes, _LAZY_SOURCES)
        or _from_set(attributes, ("srcset",))
        or _from_source_attribute(attributes, ("src",))
    )


def sources_in(srcset: str) -> list[str]:
    return [reference for reference, _ in _CANDIDATE.findall(srcset.rstrip(", \t\n"))]


def is_tracking_pixel(attributes: Attributes) -> bool:
    return attributes.get("width") in ("0", "1") and attributes.get("height") in ("0", "1")


def pixels_in(length: str | None) -> int | None:
    """A width attribute, or the last entry of a `sizes` list, if it is in pixels."""
    found = _PIXELS.search(length or "")
    return int(found[1]) if found else None


def _from_source(source: Attributes) -> Choice | None:
    if _SHOWN_EVERYWHERE.fullmatch(source.get("type") or "") and holds_at_desktop(
        source.get("media") or ""
    ):
        return _from_set(source, (*_LAZY_SETS, "srcset"))
    return None


def _from_source_attribute(attributes: Attributes, names: tuple[str, ...]) -> Choice | None:
    for name in names:
        reference = (attributes.get(name) or "").strip()
        is_lazy = name != "src"
        # Some loaders keep a flag or a template under the same names.
        if reference and not (is_lazy and ("{" in reference or reference.isalnum())):
            return Choice(reference, is_lazy=is_lazy)
    return None


def _from_set(attributes: Attributes, names: tuple[str, ...]) -> Choice | None:
    name = next((name for name in names if attributes.get(name)), None)
    if name is None:
        return None
    sizes = attributes.get("sizes") or ""
    shown_at = pixels_in(sizes) or pixels_in(attributes.get("width")) or TILE_PIXELS
    wanted = {"w": min(2 * shown_at, TILE_PIXELS), "x": 1}
    candidates = []
    for reference, descriptor in _CANDIDATE.findall((attributes[name] or "").rstrip(", \t\n")):
        found = _DESCRIPTOR.match(descriptor)
        size, unit = (float(found[1]), found[2]) if found else (1, "x")
        if size and not reference.startswith("data:"):
            candidates.append((size / wanted[unit], reference, f"{size:g}{unit}"))
    plain = attributes.get("src") if name == "srcset" else None
    if plain and not plain.startswith("data:") and all(c[2].endswith("x") for c in candidates):
        candidates.append((1, plain, "1x"))
    if not candidates:
        return None
    # The smallest that is large enough, or else the largest.
    _, reference, descriptor = min(candidates, key=lambda each: (each[0] < 1, abs(each[0] - 1)))
    return Choice(reference, "" if descriptor == "1x" else descriptor, sizes, name != "srcset")


def is_decoration(attributes: dict[str, str | None]) -> bool:
    names = (attributes.get(name) or "" for name in ("src", "class", "id", "alt", "title"))
    return (
        any(_DECORATION.search(name[-120:].lower()) for name in names if name[:5] != "data:")
        or attributes.get("aria-hidden") == "true"
        or attributes.get("width") in ("0", "1")
    )
