"""What is wrong with a request's fields, in words that a form can show beside its own labels."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from pagequilt.errors import InputError

_BOUNDS = ("gt", "ge", "lt", "le")
# By the type of pydantic's error. Its own messages speak of strings, inputs and dictionaries.
_MESSAGES = {
    "missing": "This is required",
    "extra_forbidden": "There is no such field",
    "string_too_short": "Use at least {min_length} characters",
    "string_too_long": "Use at most {max_length} characters",
    "string_pattern_mismatch": "This is not written as it should be",
    "string_unicode": "This holds a broken character",
    "too_short": "Give at least {min_length}",
    "too_long": "Give at most {max_length}",
    "greater_than": "This must be more than {gt}",
    "greater_than_equal": "This must be at least {ge}",
    "less_than": "This must be less than {lt}",
    "less_than_equal": "This must be at most {le}",
    "literal_error": "Choose {expected}",
    "enum": "Choose {expected}",
    "finite_number": "This must be a number",
    "json_invalid": "This is not valid JSON: {error}",
}
# By the first word of the type, as in `int_parsing` and `int_type`.
_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "names with their values",
    "model": "names with their values",
    "datetime": "a date and a time",
    "date": "a date",
    "time": "a time of day",
}


class Fault(BaseModel):
    field: str = Field(description="Its path in the request, such as `sign_in.password`.")
    message: str = Field(description="Other fields are named between backticks.")
    limit: float | None = Field(
        default=None, description="The bound that a number passed. The message ends with it."
    )


class FieldError(InputError):
    """One field is at fault, for a reason that its type alone cannot tell."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field}: {message}")
        self.fault = Fault(field=field, message=printable(message))


def fault_of(error: Mapping[str, Any]) -> Fault:
    """Names the field and the rule but never the value, which may be a password or a cookie."""
    place, *path = error["loc"]
    field = place if error["type"] == "json_invalid" else ".".join(map(str, path)) or place
    rules = error.get("ctx", {})
    bounds = (rules[name] for name in _BOUNDS if isinstance(rules.get(name), int | float))
    return Fault(
        field=printable(field), message=printable(_message_of(error)), limit=next(bounds, None)
    )


def _message_of(error: Mapping[str, Any]) -> str:
    type, rules = error["type"], error.get("ctx", {})
    if type != "json_invalid" and isinstance(error.get("input"), bytes):
        return "Send JSON, with the header Content-Type: application/json"
    if type.endswith("too_short") and rules["min_length"] == 1:
        return "This cannot be empty"
    if type in _MESSAGES:
        return _MESSAGES[type].format(**{name: _spelt(rule) for name, rule in rules.items()})
    if kind := _KINDS.get(type.partition("_")[0]):
        return f"This must be {kind}"
    return str(error["msg"]).removeprefix("Value error, ")


def _spelt(rule: object) -> str:
    return f"{rule:,.15g}" if isinstance(rule, int | float) else str(rule)


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()
