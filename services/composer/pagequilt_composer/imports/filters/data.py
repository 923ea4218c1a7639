"""Filters on JSON, feeds, XML, CSV, text and PDF."""

import json
from itertools import takewhile
from typing import Any

import jsonpath
from lxml import etree

from pagequilt.blobs.compression import unpack
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.formats import selector_for
from pagequilt.engine.formats.data import Path, value_at
from pagequilt.engine.formats.pointers import pointer_to
from pagequilt.engine.formats.xml_files import read_xml
from pagequilt.engine.html.page import SelectorError, decode
from pagequilt.engine.html.xpaths import Element, evaluate
from pagequilt.plurals import counted
from pagequilt.records.imports import Chain, Filter, Wanted
from pagequilt.web.media_types import format_of
from pagequilt_composer.components.selecting import name_element
from pagequilt_composer.imports.filters.results import NOTHING, Block, Outcome
from pagequilt_composer.imports.filters.syntax import jsonpath_of, xpath_of
from pagequilt_composer.imports.wording import filter_in_words


def resolve_in_data(packed: PackedPage, wanted: Wanted, most_blocks: int) -> Outcome:
    outcome, body = Outcome(), unpack(packed.packed)
    format = format_of(packed.content_type, body, packed.url)
    xml = read_xml(decode(body, packed.content_type, packed.url)) if format == "xml" else None
    is_feed = bool(xml and xml.is_feed)
    if is_feed or not wanted.picks:
        outcome.blocks = [Block(name_element(packed, "body"), (1, 3), is_feed=is_feed)]
        outcome.came.append("The feed's entries" if is_feed else "The whole document")
        for chain in wanted.picks:
            outcome.leave(filter_in_words(chain), "A feed is followed by its entries, each whole.")
    for place, chain in enumerate([] if is_feed else wanted.picks):
        what, kind = filter_in_words(chain), chain[0].kind
        room = most_blocks - len(outcome.blocks) - (len(wanted.picks) - place - 1)
        try:
            if format == "json" and kind in ("jsonpath", "jq"):
                data = _json(body)
                paths = _in_json(data, chain, outcome)
            elif xml and kind == "xpath":
                data, paths = xml.data, _in_xml(body, xml.data, chain[0])
            else:
                raise SelectorError(f"It does not suit this document, which is {format.upper()}.")
            for path in _fewest(data, paths, room, what, outcome):
                selector = name_element(packed, selector_for(pointer_to(path)))
                is_one_value = not isinstance(value_at(data, path), dict | list)
                outcome.blocks.append(Block(selector, (1, 1) if is_one_value else (2, 2)))
            outcome.came.append(f"{what}: {counted(len(paths), 'value')}")
        except SelectorError as error:
            outcome.leave(what, str(error))
    leave_ignored(wanted, outcome)
    return outcome


def leave_ignored(wanted: Wanted, outcome: Outcome) -> None:
    for each in wanted.ignore:
        if not each.is_general:
            outcome.leave(f"Ignoring {each.expression}", "Choose the part in the picker instead.")


def _json(body: bytes) -> Any:
    try:
        return json.loads(body, strict=False)
    except ValueError:
        raise SelectorError("The document is not one JSON value.") from None


def _in_json(data: Any, chain: Chain, outcome: Outcome) -> list[Path]:
    path, rest = jsonpath_of(chain[0])
    try:
        # `jsonpath` would parse a string as JSON again, so it gets an empty object instead.
        found = [each.parts for each in jsonpath.finditer(path, {} if type(data) is str else data)]
    except jsonpath.JSONPathError as error:
        raise SelectorError(f"It cannot be evaluated: {error.message}.") from None
    if rest := " ".join([rest, *(each.expression for each in chain[1:])]).strip("| "):
        outcome.leave(f"The jq program {rest[:120]}", "It is not run. What it reads is followed.")
    return [*dict.fromkeys(found)]


def _in_xml(body: bytes, data: Any, each: Filter) -> list[Path]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    root = etree.fromstring(body.lstrip(), parser)
    for element in root.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    found = evaluate(root, xpath_of(each.expression))[each.skip :][: each.most or None]
    return [*dict.fromkeys(_path_to(data, element, attribute) for element, attribute in found)]


def _path_to(data: Any, element: Element, attribute: str | None) -> Path:
    """As far as the data goes, which has text with markup in it as one value."""
    path: Path = ()
    for each in [*reversed([*element.iterancestors()]), element][1:]:
        if not (isinstance(data, dict) and each.tag in data):
            return path
        data, path = data[each.tag], (*path, each.tag)
        if isinstance(data, list):
            place = sum(1 for _ in each.itersiblings(each.tag, preceding=True))
            data, path = data[place], (*path, place)
    return (*path, f"@{attribute}") if attribute and f"@{attribute}" in data else path


def _fewest(data: Any, paths: list[Path], room: int, what: str, outcome: Outcome) -> list[Path]:
    """A list stands for all of its members, and then covers later ones too."""
    if not paths:
        raise SelectorError(NOTHING)
    if len(paths) == 1:
        return paths
    steps = takewhile(lambda keys: len(set(keys)) == 1, zip(*paths, strict=False))
    shared: Path = tuple(keys[0] for keys in steps)
    members = value_at(data, shared)
    if len(paths) == len(members) and all(len(path) == len(shared) + 1 for path in paths):
        return [shared]
    if len(paths) > room:
        outcome.leave(f"{what}, exactly", "It names too many values, so what holds them counts.")
        return [shared]
    if isinstance(members, list):
        outcome.leave(f"{what}, in later records", "Its values are followed one by one.")
    return paths
