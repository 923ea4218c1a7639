"""What the elements of a part have in common, and finding those that have it."""

import json
import re
from collections.abc import Collection, Sequence
from itertools import combinations

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.selectors import PLAIN_NAME
from pagequilt.engine.ignoring.model import Kind, Step
from pagequilt.engine.ignoring.wording import text_of, worded_in

_DIGIT = re.compile(r"\d")
_MOST_CLASSES = 6
_MOST_LEVELS = 12  # between an item and a part of it

Nodes = Sequence[LexborNode]


def kind_of(block: LexborNode, nodes: Nodes, wordings: Collection[str]) -> Kind | None:
    """None if no way finds all these elements and no others."""
    ids = {node.mem_id for node in nodes}

    def is_exact(found: Nodes) -> bool:
        return {node.mem_id for node in found} == ids

    own, path, column = _step_to(nodes), _path_to(block, nodes), _column_of(nodes[0])
    if len(nodes) == 1:
        # One of several alike may trade places with them, and only the matcher can tell.
        path = tuple(Step(step.tag, step.classes) for step in path)
        own = own and Step(own.tag, own.classes)
    worded = list(worded_in(block, wordings))
    path = path if is_exact(along(block, path)) else ()
    kind = Kind(
        path=path,
        variants=tuple(
            step for step in _variants(path) if is_exact(along(block, [*path[:-1], step]))
        ),
        own=own if own and own.classes and is_exact(with_step(block, own)) else None,
        column=column if column and is_exact(in_column(block, column)) else "",
        by_wording=bool(worded) and all(is_within(node, ids) for node in worded),
    )
    if kind.column:
        return Kind(own=kind.own, column=kind.column)  # columns may trade places too
    return kind if kind.path or kind.own or len(nodes) == 1 else None


def along(block: LexborNode, path: Sequence[Step]) -> list[LexborNode]:
    nodes = [block] if path else []
    for step in path:
        nodes = [child for node in nodes for child in _taking(node, step)]
    return nodes


def with_step(block: LexborNode, step: Step) -> list[LexborNode]:
    fitting = (node for node in block.traverse() if _fits(node, step))
    parents = {n.parent.mem_id: n.parent for n in fitting if n.parent and n.mem_id != block.mem_id}
    return [child for parent in parents.values() for child in _taking(parent, step)]


def in_column(block: LexborNode, heading: str) -> list[LexborNode]:
    cells = []
    for table in block.css("table"):
        names = _headings_of(table)
        if names.count(heading) == 1:
            rows = (row for row in map(elements_in, table.css("tr")) if len(row) == len(names))
            cells += [cell for row in rows if (cell := row[names.index(heading)]).tag == "td"]
    return cells


def is_within(node: LexborNode | None, ids: Collection[int]) -> bool:
    while node is not None and node.mem_id not in ids:
        node = node.parent
    return node is not None


def repeats_of(block: LexborNode, node: LexborNode) -> tuple[str, list[LexborNode]]:
    """The same part in every item of the list that it stands in, and their selector."""
    line = _descent(block, node)
    steps = [_step_to([each], lasting=True) or Step("") for each in line]
    best, found = steps, [node]
    for item in range(len(line) - 2, max(-1, len(line) - 2 - _MOST_LEVELS), -1):
        if len(_taking(line[item - 1] if item else block, Step(steps[item].tag))) > 1:
            path = [*best[:item], Step(steps[item].tag), *best[item + 1 :]]
            if len(nodes := along(block, path)) > len(found):
                best, found = path, nodes
    for step in _variants(best) if len(found) > 1 else ():
        nodes = along(block, path := [*best[:-1], step])
        if len(nodes) > len(found) and any(each.mem_id == node.mem_id for each in nodes):
            best, found = path, nodes
    return css_of(best), found


def _variants(path: Sequence[Step]) -> list[Step]:
    """The last step, each time without one of its classes."""
    if not path or not 1 < len(path[-1].classes) <= _MOST_CLASSES:
        return []
    last = path[-1]
    fewer = combinations(last.classes, len(last.classes) - 1)
    return [Step(last.tag, classes, last.place) for classes in fewer]


def selector_for(block: LexborNode, nodes: Nodes, kind: Kind) -> str:
    """From the block down."""
    if len(nodes) > 1:
        return _css_step(kind.own) if kind.own else css_of(kind.path or _path_to(block, nodes))
    line = _descent(block, nodes[0])
    return css_of([Step(tag, (), _place(n, Step(tag))) for n in line if (tag := n.tag or "")])


def css_of(path: Sequence[Step]) -> str:
    return " ".join(f"> {_css_step(step)}" for step in path)


def _css_step(step: Step) -> str:
    css = (step.tag if PLAIN_NAME.fullmatch(step.tag) else "*") + "".join(
        f".{name}"
        if PLAIN_NAME.fullmatch(name)
        else f"[class~={json.dumps(name, ensure_ascii=False)}]"
        for name in step.classes
    )
    if step.place is None or step.place[1] == 1:
        return css
    place = step.place[0] + 1
    return f"{css}:nth-child({place} of {css})" if step.classes else f"{css}:nth-of-type({place})"


def _path_to(block: LexborNode, nodes: Nodes) -> tuple[Step, ...]:
    lines = [_descent(block, node) for node in nodes]
    if len(set(map(len, lines))) > 1:
        return ()
    steps = [_step_to(level) for level in zip(*lines, strict=True)]
    return tuple(filter(None, steps)) if all(steps) else ()


def _step_to(nodes: Nodes, *, lasting: bool = False) -> Step | None:
    """What all these have in common. A class with a digit, as `score-17`, is not `lasting`."""
    nodes = list({node.mem_id: node for node in nodes}.values())
    if len({node.tag for node in nodes}) > 1:
        return None
    common = set.intersection(*(set(classes_of(node)) for node in nodes))
    names = tuple(sorted(name for name in common if not (lasting and _DIGIT.search(name))))
    step = Step(nodes[0].tag or "", names)
    place = _place(nodes[0], step)
    return Step(step.tag, names, place) if all(_place(n, step) == place for n in nodes) else step


def _place(node: LexborNode, step: Step) -> tuple[int, int]:
    assert node.parent is not None
    alike = [each.mem_id for each in _taking(node.parent, step)]
    return alike.index(node.mem_id), len(alike)


def _taking(parent: LexborNode, step: Step) -> list[LexborNode]:
    alike = [child for child in parent.iter() if _fits(child, step)]
    if step.place is None:
        return alike
    place, count = step.place
    return alike[place : place + 1] if len(alike) == count else []


def _fits(node: LexborNode, step: Step) -> bool:
    return node.tag == step.tag and (not step.classes or {*step.classes} <= {*classes_of(node)})


def classes_of(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _descent(block: LexborNode, node: LexborNode) -> list[LexborNode]:
    line = []
    while node.mem_id != block.mem_id and node.parent is not None:
        line.append(node)
        node = node.parent
    return line[::-1]


def _column_of(cell: LexborNode) -> str:
    row = cell.parent if cell.tag == "td" else None
    table = row.parent.parent if row and row.parent else None
    if row is None or table is None:
        return ""
    names, ids = _headings_of(table), [each.mem_id for each in elements_in(row)]
    return names[ids.index(cell.mem_id)] if len(names) == len(ids) else ""


def _headings_of(table: LexborNode) -> list[str]:
    row = table.css_first("tr")
    return [text_of(cell) if cell.tag == "th" else "" for cell in elements_in(row)] if row else []
