"""Reading a mail address as people type or paste it."""

import re
from email.utils import getaddresses
from typing import Annotated

from pydantic import AfterValidator, Field

_LOCAL_PART = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*", re.ASCII)
_DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)*")
_PASTED_AROUND = " \t\r\n\u00a0\u200b\u200e\u200f\ufeff"


def read_address(typed: str) -> str:
    """Also from `Ann <ann@example.org>` and `mailto:ann@example.org`."""
    typed = typed.strip(_PASTED_AROUND).removeprefix("mailto:").rstrip(",;.")
    found = getaddresses([typed]) if typed.isprintable() else []
    if len(found) > 1:
        raise ValueError("Give one address only")
    local, _, domain = found[0][1].rpartition("@") if found else ("", "", "")
    try:
        domain = domain.lower().encode("idna").decode()
    except UnicodeError:
        domain = ""
    is_whole = found and found[0][1] in typed  # the parser closes up "ann smith@example.org"
    if (
        not (is_whole and _LOCAL_PART.fullmatch(local) and _DOMAIN.fullmatch(domain))
        or "=?" in local
    ):
        raise ValueError("This should look like ann@example.org")
    return f"{local}@{domain}"


Address = Annotated[str, Field(max_length=320), AfterValidator(read_address)]
