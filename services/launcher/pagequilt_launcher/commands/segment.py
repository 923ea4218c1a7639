"""`pagequilt segment`: list the components of pages."""

import argparse
from collections import defaultdict
from collections.abc import Iterator

from pagequilt.engine import classic, segmentation
from pagequilt_launcher.reading.output import Result, obstacle_of, preview_of, print_results
from pagequilt_launcher.reading.pages import RawPage, Reader, add_method_option, add_page_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_page_arguments(parser)
    add_method_option(parser)


def run(arguments: argparse.Namespace) -> int:
    with Reader(arguments.pages, arguments) as reader:
        return print_results(
            arguments.pages,
            read=lambda name: reader.run(_segment, reader.load(name), arguments.method),
            unread={"components": []},
            plain_lines=_plain_lines,
            as_json=arguments.json,
        )


def _segment(raw: RawPage, method: str) -> Result:
    page = raw.parse()
    blocks = classic.segment(page) if method == "classic" else segmentation.segment(page)
    components = [
        {
            "selector": page.selector_of(block.node),
            "title": block.title,
            "kind": block.kind,
            "score": round(block.score, 3),
            "parent": block.parent,
            "text": preview_of(page, block.node),
        }
        for block in blocks
    ]
    return {"components": components, **obstacle_of(page)}


def _plain_lines(result: Result) -> Iterator[str]:
    """Each component under the one around it, numbered by rank."""
    components = result["components"]
    if not components:
        yield "  No components."
    inside = defaultdict(list)
    for place, component in reversed(list(enumerate(components))):
        inside[component["parent"]].append(place)
    waiting = [(place, "") for place in inside[None]]
    while waiting:
        place, indent = waiting.pop()
        component = components[place]
        yield f"{indent}{place + 1:>3}. {component['title']}  ({component['kind']})"
        yield f"{indent}     {component['selector']}"
        waiting += [(child, f"{indent}    ") for child in inside[place]]
