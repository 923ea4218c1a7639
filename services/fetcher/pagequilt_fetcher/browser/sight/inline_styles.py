"""Inline styles for the elements of frames and shadow roots.

Their stylesheets cannot be kept: flattened into one page, they would apply to all of it.
"""

from pagequilt_fetcher.browser.sight.snapshot import Document
from pagequilt_fetcher.browser.sight.style import SIGHT_PROPERTIES

_INHERITED = (
    *("color", "font-family", "font-size", "font-style", "font-weight", "line-height"),
    *("letter-spacing", "text-align", "text-transform", "white-space", "direction"),
    *("list-style-type", "border-collapse", "border-spacing", "fill", "stroke"),
)
_SIDES = ("top", "right", "bottom", "left")
# Properties that are not inherited, with the value that each has under `all: unset`.
_OWN = {
    "display": "inline",
    "float": "none",
    "clear": "none",
    "box-sizing": "content-box",
    "margin": "0px",
    "padding": "0px",
    "max-width": "none",
    "border-radius": "0px",
    "box-shadow": "none",
    "background-color": "rgba(0, 0, 0, 0)",
    "background-image": "none",
    "background-position": "0% 0%",
    "background-repeat": "repeat",
    "background-size": "auto",
    "text-decoration-line": "none",
    "vertical-align": "baseline",
    "overflow-x": "visible",
    "overflow-y": "visible",
    "object-fit": "fill",
    "opacity": "1",
    "flex": "0 1 auto",
    "flex-direction": "row",
    "flex-wrap": "nowrap",
    "align-items": "normal",
    "justify-content": "normal",
    "gap": "normal",
    "grid-template-columns": "none",
    "grid-column": "auto",
    "position": "static",
}
_WANTED = (*_INHERITED, *_OWN, *(f"border-{side}" for side in _SIDES), "inset")
# What a snapshot must hold for `inline_style_of`.
INLINED_PROPERTIES = tuple(dict.fromkeys((*SIGHT_PROPERTIES, *_WANTED)))
_SIZED = ("img", "svg", "video", "canvas", "input", "progress", "meter")


def inline_style_of(document: Document, node: int, parent: int | None, *, in_drawing: bool) -> str:
    """A `style` value. It leaves out what is inherited from `parent`, which has one too."""
    css = _computed(document, node)
    if not css:
        return ""
    handed_down = {} if parent is None else _computed(document, parent)
    style = {name: css[name] for name in _INHERITED if css[name] != handed_down.get(name)}
    if not in_drawing:  # there, `all` would undo the attributes that give shapes their form
        style = {"all": "unset"} | style | _own_style(document, node, css)
    return ";".join(f"{name}:{value}" for name, value in style.items() if value)


def _own_style(document: Document, node: int, css: dict[str, str]) -> dict[str, str]:
    style = {name: css[name] for name, unset in _OWN.items() if css[name] != unset}
    borders = (f"border-{side}" for side in _SIDES)
    style |= {name: css[name] for name in borders if not css[name].startswith("0px")}
    if css["position"] == "absolute":
        style["inset"] = css["inset"]
    elif css["position"] != "static":
        style["position"] = "relative"
    # Charts put an empty frame beside them to learn of resizes. It must take no room.
    is_frame = node in document.frames or document.tags[node] == "body"
    is_empty = document.ends[node] == node + 1 and not is_frame
    if document.tags[node] in _SIZED or (is_empty and css["display"] != "inline"):
        _, _, width, height = document.layout.bounds[document.places[node]]
        style |= {"box-sizing": "border-box", "width": f"{width:g}px", "height": f"{height:g}px"}
    if node in document.frames:
        style["display"] = "block"
    return style


def _computed(document: Document, node: int) -> dict[str, str]:
    place = document.places[node]
    values = document.style_values(document.layout.styles[place]) if place >= 0 else ()
    if len(values) != len(INLINED_PROPERTIES):
        return {}
    return dict(zip(INLINED_PROPERTIES, values, strict=True))
