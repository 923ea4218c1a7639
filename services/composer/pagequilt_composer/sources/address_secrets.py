"""Finding the secrets in a page's address, and taking them out of what others are shown.

URLs here are in normal form already, so `urlsplit` only cuts them apart.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape, unescape
from itertools import pairwise
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

_SECRET_NAME = re.compile(
    r"token|secret|passw|passcode|^pass$|pwd|auth(?!ors?$)|credential|jwt|api.?key|sess|^sid$"
    r"|(?:^|[_-])sig(?:nature)?$",
    re.I,
)
# These parameters hold a product's or a ticket's number as often as a secret. So their value is
# removed from links, but not wherever it stands in a page's text.
_DOUBTFUL_NAME = re.compile(r"key|code|hash|access|invite|nonce|^pin$|^k$", re.I)
# These say which page is meant, and not who may see it.
_PLAIN_NAME = re.compile(
    r"id|p|page|q|query|search|s|keywords?|title|name|lang|language|locale|hl|view|tab"
    r"|_?(?:sort|order)(?:_?(?:by|asc|desc|dir))?"
    r"|cat|category|tags?|type|format|action|v|list|date|year|city|country|region|currency|author",
    re.I,
)
_SHORT_NUMBER = re.compile(r"\d{0,7}")
_SHORTEST_SECRET = 6  # characters; a shorter value occurs by chance, so it counts with its name
_SEPARATOR = re.compile(r"[/;=?&#!.,:\s]")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_WORD = re.compile(r"[A-Za-z0-9]+")
_URL_IN_TEXT = re.compile(r"https?://[^\s<>\"]+")
_LINK_IN_HTML = re.compile(r'(?<= href=")[^"]*')


def _looks_random(text: str) -> bool:
    """Unlike a slug, whose words keep letters and digits apart."""
    words, runs = _WORD.findall(text), _RUN.findall(text)
    has_mixed_word = any(len(w) >= 12 and not (w.isalpha() or w.isdigit()) for w in words)
    has_long_run = any(len(run) >= 20 for run in runs)
    return has_mixed_word or has_long_run or (len(text) >= 12 and len(runs) - len(words) >= 3)


def _pairs(query: str) -> Iterator[tuple[str, str, str]]:
    """Each as it is written, then its decoded name and value."""
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        yield pair, unquote_plus(name), unquote_plus(value)


def _is_secret_name(name: str) -> bool:
    if _PLAIN_NAME.fullmatch(name):
        return False
    return bool(_SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name))


def _secrets_in(address: str) -> Iterator[str]:
    url = urlsplit(address)
    parts = _SEPARATOR.split(unquote(f"{url.path}?{url.query}#{url.fragment}"))
    yield from filter(_looks_random, parts)
    for name, value in pairwise(_SEPARATOR.split(unquote(f"{url.path}#{url.fragment}"))):
        if _SECRET_NAME.fullmatch(name) and len(value) >= _SHORTEST_SECRET:
            yield value
    for pair, name, value in _pairs(url.query):
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
            yield from (value, pair.partition("=")[2])
        elif _is_secret_name(name) and value:
            yield f"{name}={value}"


def _pattern_for(secrets: set[str]) -> re.Pattern[str] | None:
    forms = {
        # `key=5` is no secret where it only starts `key=51`.
        re.escape(form) + (r"(?!\w)" if "=" in secret.rstrip("=") else "")
        for secret in secrets
        for form in (secret, escape(secret), quote(secret, safe=""), quote_plus(secret))
    }
    return re.compile("|".join(sorted(forms, key=len, reverse=True))) if forms else None


class Redactor:
    """Knows the secrets of some addresses. When in doubt, it takes a part for a secret."""

    def __init__(self, addresses: Iterable[str]) -> None:
        addresses = set(addresses)
        self._addresses = {address.partition("#")[0] for address in addresses}
        self._secret = _pattern_for({each for url in addresses for each in _secrets_in(url)})
        urls = [urlsplit(address) for address in addresses]
        given = [(url.netloc, name, value) for url in urls for _, name, value in _pairs(url.query)]
        self._secret_names = {(host, name) for host, name, _ in given if _is_secret_name(name)}
        self._unknown_pairs = {
            f"{name}={value}"
            for _, name, value in given
            if not (_PLAIN_NAME.fullmatch(name) or _SHORT_NUMBER.fullmatch(value))
        }

    def link(self, link: str) -> str:
        """Without the parameters that hold a secret, or cut short before one in its path."""
        try:
            url = urlsplit(link)
        except ValueError:
            return self._masked(link)
        segments = url.path.split("/")
        for place, segment in enumerate(segments):
            if self._reveals(segment):
                path = "/".join([*segments[:place], ""])
                return url._replace(path=path, query="", fragment="").geturl()
        is_own = link.partition("#")[0] in self._addresses
        query = "&".join(
            pair
            for pair, name, value in _pairs(url.query)
            if not (
                self._reveals(pair)
                or (url.netloc, name) in self._secret_names
                or (is_own and f"{name}={value}" in self._unknown_pairs)
                # A link to share the page, or to come back to it, has its address as a value.
                or not self._unknown_pairs.isdisjoint(re.split("[?&#]", value))
            )
        )
        fragment = "" if self._reveals(url.fragment) else url.fragment
        cleaned = url._replace(query=query, fragment=fragment)
        return link if cleaned == url else cleaned.geturl()

    def text(self, text: str) -> str:
        return self._masked(_URL_IN_TEXT.sub(lambda found: self.link(found[0]), text))

    def href(self, link: str) -> str:
        """A link within the page leads to the site instead: a path can be secret and look plain."""
        if link.partition("#")[0] in self._addresses:
            return "{0.scheme}://{0.netloc}/".format(urlsplit(link))
        return self.link(link)

    def html(self, html: str) -> str:
        """Of HTML that pagequilt wrote, in which text has its quotes escaped."""

        def relinked(found: re.Match[str]) -> str:
            link = unescape(found[0])
            return escape(self.href(link)) if ":" in link.partition("/")[0] else found[0]

        return self._masked(_LINK_IN_HTML.sub(relinked, html))

    def _masked(self, text: str) -> str:
        return self._secret.sub("…", text) if self._secret else text

    def _reveals(self, part: str) -> bool:
        decodings = (part, once := unquote(part), unquote(once), unquote_plus(part))
        return bool(self._secret and any(map(self._secret.search, decodings)))
