"""Writing the selector of an element, and reading selectors as people bring them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

# An element whose path would be longer is named by its number. The picker spells out every
# element's, so a page with many has the lower bound.
LONGEST_PATH = 1000  # characters
SAFE_PATH = 120
_ALL_PATHS = 32_000_000  # over the page's start and end tags
_NUMBERED = re.compile(r'\[data-pq-element="([0-9]{1,9})"\]')
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_PLAIN_START = re.compile(r":root|[A-Za-z#.][\w#.-]*")
_PLAIN_STEP = re.compile(r"(?=.)([a-z][a-z0-9_-]*)?(?::nth-(child|of-type)\(([1-9][0-9]{0,8})\))?")
_JS_PATH = re.compile(r"""document\.querySelector\((["'])(.*)\1\);?""")
_XPATH_STEP = re.compile(
    r"""(//?)([\w-]+|\*)(?:\[@([\w-]+)=("[^"]*"|'[^']*')\])?(?:\[([0-9]+)\])?"""
)


def is_xpath(selector: str) -> bool:
    return selector.lstrip("( ").startswith(("/", "./"))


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
        # The picker names every element, each after its parent. Empty if the path is too long.
        self._paths: dict[int, str] = {}

    def matching(self, css: str) -> list[LexborNode]:
        if numbered := _NUMBERED.match(css):
            return self._from_number(int(numbered[1]), css[numbered.end() :])
        # Lexbor counts the siblings anew for each one, so plain paths are walked here instead.
        start, *rest = css.split(" > ")
        steps = [step for step in map(_PLAIN_STEP.fullmatch, rest) if step]
        if len(steps) < len(rest) or not _PLAIN_START.fullmatch(start):
            start, steps = css, []
        found = list({node.mem_id: node for node in self._dom.css(start)}.values())
        for step in steps:
            found = [child for node in found for child in _children_at(node, *step.groups())]
        return found

    def _from_number(self, number: int, rest: str) -> list[LexborNode]:
        found = self._elements[number : number + 1]
        if not (found and rest.strip()):
            return found
        path = self._path(found[0], longest=None)
        return self.matching(path + rest)

    def naming(self, node: LexborNode) -> str:
        """A path of child steps from the nearest unique id, or else from the body.

        Paths that grow with the depth would make the cost of a page grow with its square.
        """
        path = self._paths[node.mem_id] = self._path(node, LONGEST_PATH, self._paths)
        if path and (len(path) <= SAFE_PATH or len(path) <= self._longest_here):
            return path
        self._paths[node.mem_id] = ""
        return f'[data-pq-element="{self._numbers[node.mem_id]}"]'

    def _path(
        self, node: LexborNode, longest: int | None, known: Mapping[int, str] | None = None
    ) -> str:
        """Empty if it has more than `longest` steps."""
        steps: list[str] = []
        while (start := known.get(node.mem_id) if known else None) is None:
            if (parent := node.parent) is None or parent.is_document_node:
                start = ":root"
                break
            if start := self._own_name(node):
                break
            if longest and len(steps) > longest:
                return ""
            if node.mem_id not in self._steps:
                self._name_children(parent)
            steps.append(self._steps[node.mem_id])
            node = parent
        steps.append(start)
        return start and " > ".join(steps[::-1])

    def _own_name(self, node: LexborNode) -> str | None:
        if node.tag == "body":
            return "body"
        name = node.id
        is_unique = name and PLAIN_NAME.fullmatch(name) and self._ids[name.lower()] == 1
        return f"#{name}" if is_unique else None

    def _name_children(self, parent: LexborNode) -> None:
        by_tag: dict[str, list[int]] = {}
        for place, child in enumerate(_elements(parent.iter()), 1):
            if PLAIN_NAME.fullmatch(tag := (child.tag or "").lower()):
                by_tag.setdefault(tag, []).append(child.mem_id)
            else:
                self._steps[child.mem_id] = f":nth-child({place})"
        # Counted by type, a step still fits where scripts or another parser add other tags.
        for tag, ids in by_tag.items():
            if len(ids) == 1:
                self._steps[ids[0]] = tag
            else:
                for count, id in enumerate(ids, 1):
                    self._steps[id] = f"{tag}:nth-of-type({count})"

    @cached_property
    def _longest_here(self) -> int:
        return min(LONGEST_PATH, _ALL_PATHS // (self._dom.raw_html.count(b"<") + 1))

    @cached_property
    def _elements(self) -> list[LexborNode]:
        return self._dom.css("*")

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {node.mem_id: number for number, node in enumerate(self._elements)}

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
