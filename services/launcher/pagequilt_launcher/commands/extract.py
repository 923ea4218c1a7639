"""`pagequilt extract`: a product's facts with no pick, or picked fields on pages like one."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence

import msgspec

from pagequilt.engine import fields
from pagequilt.engine.fields import Field
from pagequilt.engine.following import Signature
from pagequilt.engine.html.page import SelectorError
from pagequilt.engine.shortening import shorten
from pagequilt.errors import InputError, PagequiltError
from pagequilt.spreadsheets import as_csv, csv_start
from pagequilt_launcher.field_options import add_field_options, fields_of
from pagequilt_launcher.reading.output import Result, obstacle_of, print_results, read_or_complain
from pagequilt_launcher.reading.pages import RawPage, Reader, add_page_arguments

Signatures = dict[str, Signature]
_PREVIEW = 100  # characters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_field_options(parser)
    parser.add_argument(
        "--each",
        action=argparse.BooleanOptionalAction,
        help="give a row for each item of the list that the fields are in; inferred by default",
    )
    parser.add_argument("--csv", action="store_true", help="print a table, with a header row")
    add_page_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    selectors = fields_of(arguments)
    if arguments.json and arguments.csv:
        raise InputError("Choose either --json or --csv.")
    if arguments.each and not selectors:
        raise InputError("--each needs fields of one item, picked with --like and --field.")
    example = [arguments.like] if selectors else []
    with Reader([*example, *arguments.pages], arguments) as reader:
        signatures = _learnt(reader, arguments.like, selectors) if selectors else {}
        each = bool(signatures) and fields.are_of_a_list(signatures)
        each = each if arguments.each is None else arguments.each
        if each and not any(map(fields.is_in_an_item, signatures.values())):
            raise InputError(f"{arguments.like}: None of the fields is in an item of a list.")

        def read(name: str) -> Result:
            return reader.run(_extract, reader.load(name), signatures, each)

        nothing = dict.fromkeys(signatures or fields.PRODUCT_FIELDS, Field())
        unread = msgspec.to_builtins({"fields": nothing, **({"items": []} if each else {})})
        if arguments.csv:
            return _print_table(arguments.pages, read, unread, _columns(signatures))
        return print_results(
            arguments.pages,
            read=read,
            unread=unread,
            plain_lines=_plain_lines,
            as_json=arguments.json,
        )


def _learnt(reader: Reader, example: str, selectors: dict[str, str]) -> Signatures:
    try:
        return reader.run(_learn, reader.load(example), selectors)
    except PagequiltError as error:
        raise InputError(f"{example}: {error}") from None


def _learn(raw: RawPage, selectors: dict[str, str]) -> Signatures:
    page, signatures = raw.parse(), {}
    for name, selector in selectors.items():
        try:
            signatures[name] = fields.learn_field(page, selector)
        except SelectorError as error:
            raise SelectorError(f"{name}: {error}") from None
    return signatures


def _extract(raw: RawPage, signatures: Signatures, each: bool) -> Result:
    page = raw.parse()
    found = fields.extract_like(page, signatures) if signatures else fields.extract_product(page)
    result: Result = {"fields": msgspec.to_builtins(found)}
    if each:
        result["items"] = msgspec.to_builtins(fields.extract_each(page, signatures))
    if not result.get("items") and all(field == Field() for field in found.values()):
        result |= obstacle_of(page)
    return result


def _plain_lines(result: Result) -> Iterator[str]:
    if "items" not in result:
        yield from (f"  {line}" for line in _lines_of(result["fields"]))
    elif not result["items"]:
        yield "  No items."
    for number, item in enumerate(result.get("items", ()), 1):
        for nth, line in enumerate(_lines_of(item)):
            yield f"{'' if nth else f'{number}.':>5} {line}"


def _lines_of(row: dict[str, Result]) -> Iterator[str]:
    for name, field in row.items():
        value = field["value"]
        if isinstance(value, float):
            said = f"{value:.15g} {field['currency'] or ''}".rstrip()
        elif isinstance(value, bool):
            said = "yes" if value else "no"
        else:
            said = shorten(" ".join((value or field["text"] or "not found").split()), _PREVIEW)
        yield f"{name}: {said}"


def _columns(signatures: Signatures) -> dict[str, tuple[str, str]]:
    """Each header, with the field and the part of it that it stands for."""
    columns = {}
    for name in signatures or fields.PRODUCT_FIELDS:
        columns[name] = name, "value"
        if fields.kind_of(signatures[name]) == "price" if signatures else name == "price":
            columns[f"{name}.currency"] = name, "currency"
    return columns


def _print_table(
    names: Sequence[str],
    read: Callable[[str], Result],
    unread: Result,
    columns: dict[str, tuple[str, str]],
) -> int:
    status, output = 0, sys.stdout.buffer
    output.write(csv_start([["page", *columns]]))
    for name in names:
        result = read_or_complain(name, read, unread)
        status |= "error" in result
        rows = result.get("items", [result["fields"]])
        shown = name.encode(errors="replace").decode()
        output.write(as_csv([shown, *(row[f][key] for f, key in columns.values())] for row in rows))
        output.flush()
    return status
