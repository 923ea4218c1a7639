"""Where a password may go, and keeping it out of what is stored."""

import html
import json
import re
from dataclasses import replace
from urllib.parse import quote, quote_plus

from pagequilt.errors import FetchError
from pagequilt.records.sources import SignIn
from pagequilt.web.urls import is_web_url, may_get_secrets, origin_of
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.sessions import basic_credentials

MASK = "********"
_UNMISTAKABLE_LENGTH = 8  # characters; a shorter one may be part of a word, or the name of a tag
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}


class Password:
    def __init__(self, sign_in: SignIn, source_url: str) -> None:
        self._homes = [url for url in (source_url, sign_in.url) if url]
        written = "".join(map(_any_way, sign_in.password))
        if len(sign_in.password) < _UNMISTAKABLE_LENGTH:
            written = f"(?<![A-Za-z0-9<])(?<!</){written}(?![A-Za-z0-9])"
        self._pattern = f"{re.escape(basic_credentials(sign_in))}|{written}"

    def may_go_to(self, url: str) -> bool:
        return is_web_url(url) and any(may_get_secrets(home, url) for home in self._homes)

    def require_home(self, url: str) -> None:
        if not self.may_go_to(url):
            raise sent_elsewhere(url)

    def is_in(self, text: str) -> bool:
        return re.search(self._pattern, text) is not None

    def masked(self, text: str) -> str:
        return re.sub(self._pattern, MASK, text)

    def masked_page(self, page: Loaded) -> Loaded:
        """A site may echo the password, in a form or on a page of settings."""
        body = re.sub(self._pattern.encode(), MASK.encode(), page.body)
        home = origin_of(page.url)
        return replace(page, body=body, url=home + self.masked(page.url.removeprefix(home)))


def sent_elsewhere(url: str) -> FetchError:
    return FetchError(
        "sign_in_elsewhere",
        f"The site signs in at {origin_of(url)}, and the password was not given for that address, "
        "so it was not sent there. If you trust it, give it as the address of the sign-in.",
    )


def _any_way(character: str) -> str:
    """A pattern for one character as it is written in HTML, in a URL or in JSON."""
    if character.isascii() and character.isalnum():
        return character
    number, in_url = ord(character), quote(character, safe="")
    ways = {character, in_url, in_url.lower(), quote(in_url), quote_plus(character)}
    ways |= {html.escape(character), _ENTITIES.get(character, character), f"\\{character}"}
    ways |= {json.dumps(character)[1:-1], f"\\u{number:04x}", f"\\u{number:04X}"}
    ways |= {f"&#{number};", f"&#{number:03};", f"&#x{number:x};", f"&#x{number:X};"}
    patterns = [re.escape(way) for way in sorted(ways, key=len, reverse=True)]
    if 0x7F < number <= 0xFF:
        patterns.append(f"\\x{number:02x}")  # its one byte in a Latin-1 page
    return f"(?:{'|'.join(patterns)})"
