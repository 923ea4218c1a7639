"""Writing the selector of an element, and reading selectors as people bring them."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_PLAIN_START = re.compile(r":root|[A-Za-z#.][\w#.-]*")
_PLAIN_STEP = re.compile(r"(?=.)([a-z][a-z0-9_-]*)?(?::nth-(child|of-type)\(([1-9][0-9]{0,8})\))?")
_JS_PATH = re.compile(r"""document\.querySelector\((["'])(.*)\1\);?""")
_XPATH_STEP = re.compile(
    r"""(//?)([\w-]+|\*)(?:\[@([\w-]+)=("[^"]*"|'[^']*')\])?(?:\[([0-9]+)\])?"""
)


def as_css(copied: str) -> str:
    """CSS for what a browser's "Copy selector", "Copy JS path" or "Copy XPath" gives."""
    copied = copied.strip()
    if call := _JS_PATH.fullmatch(copied):
        return re.sub(r"\\(.)", r"\1", call[2])
    if not copied.startswith("/") or _XPATH_STEP.sub("", copied):
        return copied
    css = ""
    for axis, tag, name, value, place in _XPATH_STEP.findall(copied):
        css += f"{' > ' if css and axis == '/' else ' '}{tag}"
        if name:
            css += f"[{name}={json.dumps(value[1:-1], ensure_ascii=False)}]"
        if place:
            css += f":nth-{'child' if tag == '*' else 'of-type'}({place})"
    return css.strip()


class Selectors:
    """Names the elements of one document."""

    def __init__(self, dom: LexborHTMLParser) -> None:
        self._dom = dom
        self._steps: dict[int, str] = {}
        self._names: dict[int, str] = {}  # the picker names every element, each after its parent

    def matching(self, css: str) -> list[LexborNode]:
        # Lexbor counts the siblings anew for each one, so plain paths are walked here instead.
        start, *rest = css.split(" > ")
        steps = [step for step in map(_PLAIN_STEP.fullmatch, rest) if step]
        if len(steps) < len(rest) or not _PLAIN_START.fullmatch(start):
            start, steps = css, []
        found = list({node.mem_id: node for node in self._dom.css(start)}.values())
        for step in steps:
            found = [child for node in found for child in _children_at(node, *step.groups())]
        return found

    def naming(self, node: LexborNode) -> str:
        """A path of child steps from the nearest unique id, or else from the body."""
        steps, named = [], node.mem_id
        while (start := self._start_at(node)) is None and node.parent is not None:
            if node.mem_id not in self._steps:
                self._name_children(node.parent)
            steps.append(self._steps[node.mem_id])
            node = node.parent
        self._names[named] = " > ".join([start or ":root", *reversed(steps)])
        return self._names[named]

    def _start_at(self, node: LexborNode) -> str | None:
        if known := self._names.get(node.mem_id):
            return known
        if node.parent is None or node.parent.is_document_node:
            return ":root"
        if node.tag == "body":
            return "body"
        name = node.id or ""
        return f"#{name}" if _PLAIN_NAME.fullmatch(name) and self._ids[name.lower()] == 1 else None

    def _name_children(self, parent: LexborNode) -> None:
        children = _elements(parent.iter())
        tags = [(child.tag or "").lower() for child in children]
        counts = Counter(tags)
        seen: Counter[str] = Counter()
        for place, (child, tag) in enumerate(zip(children, tags, strict=True), 1):
            seen[tag] += 1
            # Counted by type, a step still fits where scripts or another parser add other tags.
            step = tag if counts[tag] == 1 else f"{tag}:nth-of-type({seen[tag]})"
            plain = _PLAIN_NAME.fullmatch(tag)
            self._steps[child.mem_id] = step if plain else f":nth-child({place})"

    @cached_property
    def _ids(self) -> Counter[str]:
        # Without a doctype, ids match in any case.
        return Counter((node.id or "").lower() for node in self._dom.css("[id]"))


def _elements(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    return [node for node in nodes if node.is_element_node]


def _children_at(
    parent: LexborNode, tag: str | None, counting: str | None, place: str | None
) -> list[LexborNode]:
    children = _elements(parent.iter())
    if counting == "child" and place:
        children = children[int(place) - 1 : int(place)]
    children = [child for child in children if tag in (None, (child.tag or "").lower())]
    if counting != "of-type" or not place:
        return children
    by_tag: dict[str | None, list[LexborNode]] = {}
    for child in children:
        by_tag.setdefault(child.tag, []).append(child)
    return [alike[int(place) - 1] for alike in by_tag.values() if len(alike) >= int(place)]
