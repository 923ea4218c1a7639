"""JSON, JSON Lines and JSON Feed."""

import json
import re

from pagequilt.engine.formats.data import Data, Document, Number
from pagequilt.engine.formats.feeds import read_json_feed
from pagequilt.errors import InputError

# Some programs write NaN, or leave a line break in a string.
_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=str, strict=False)
_SPACE = re.compile(r"\s*")
# Half of a pair, as is left when a program cuts a string short, cannot be stored.
_ESCAPES = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


def read_json(text: str) -> Document:
    if "\\ud" in text or "\\uD" in text:
        text = _ESCAPES.sub(lambda found: "\ufffd" if found[1] else found[0], text)
    try:
        values = _values_in(text)
    except json.JSONDecodeError as error:
        raise InputError(_complaint(text, error)) from None
    data = values[0] if len(values) == 1 else values
    return read_json_feed(data) or Document(data)


def _values_in(text: str) -> list[Data]:
    """One, or one on each line."""
    values: list[Data] = []
    at = _after_space(text, 0)
    while not values or at < len(text):
        value, end = _DECODER.raw_decode(text, at)
        values.append(value)
        at = _after_space(text, end)
        if at < len(text) and "\n" not in text[end:at]:
            raise json.JSONDecodeError("Extra data", text, at)
    return values


def _after_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _complaint(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "This should be JSON, but it is empty."
    if text.lstrip().startswith("<"):
        return "This should be JSON, but it is HTML or XML. The site may have sent an error page."
    is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
    cause = "it is cut short" if is_cut else error.msg[0].lower() + error.msg[1:]
    return f"The JSON is broken at line {error.lineno}, column {error.colno}: {cause}."
