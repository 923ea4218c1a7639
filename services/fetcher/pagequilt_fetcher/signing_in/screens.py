"""What a page says about being signed in. Runs in a worker process."""

from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from zlib import crc32

from ada_url import URL

from pagequilt.engine.html.page import Page, decode
from pagequilt.engine.obstacles import (
    BOT_CHECK,
    SIGN_IN_WALL,
    find_obstacle,
    is_sign_in_address,
    phrases,
)
from pagequilt.web.media_types import may_be_html
from pagequilt.web.urls import is_web_url, resolve
from pagequilt_fetcher.answers import Answer
from pagequilt_fetcher.browser.sight.markup import node_of
from pagequilt_fetcher.signing_in import words
from pagequilt_fetcher.signing_in.forms import Form, find_form

SIGN_OUT = "a way to sign out"
# Some sites say "not found" of what a stranger may not see. To an old session, some say "bad
# request", Laravel 419 and IIS 440.
CLOSED = (400, 401, 403, 404, 419, 440)
MAX_LINES = 2000
_MAX_LINK_TEXT = 40  # characters; a longer one is about signing in, and not the way to it


@dataclass(frozen=True)
class Entrance:
    """A link or a button that leads to the form."""

    url: str  # empty for a button
    node: int


@dataclass(frozen=True)
class Screen:
    url: str
    status: int
    asks_basic: bool = False
    form: Form | None = None
    entrance: Entrance | None = None
    is_wall: bool = False
    is_bot_check: bool = False
    complains: bool = False  # of a wrong password
    has_scripts: bool = False
    has_password_text: bool = False
    signed_in_cues: frozenset[str] = frozenset()
    signed_out_cues: frozenset[str] = frozenset()
    lines: frozenset[int] = frozenset()

    @property
    def path(self) -> str:
        return URL(self.url).pathname


def read_screen(answer: Answer, username: str, password: str) -> Screen:
    closed = {f"HTTP {answer.status}"} if answer.status in CLOSED else set()
    asks_basic = answer.status == HTTPStatus.UNAUTHORIZED and "basic" in answer.challenge.lower()
    html = (
        decode(answer.body, answer.content_type, answer.url)
        if may_be_html(answer.content_type)
        else ""
    )
    page = Page(html, answer.url, rendered=answer.rendered)
    outline, form, obstacle = page.outline, find_form(page), find_obstacle(page)
    lines = [text.lower() for text in outline.texts[:MAX_LINES]]
    said = [
        line
        for line, owner in zip(lines, outline.text_owners, strict=False)
        if (words.COMPLAINT.search(line) or phrases.SIGN_IN_DEMAND.search(line))
        and outline.is_shown(owner)
    ]
    exits = [index for index, text, url in _ways(page) if words.SIGN_OUT.search(f"{text}\n{url}")]
    entrance = _entrance(page)
    signed_in = {SIGN_OUT: exits, "the user's name": any(username.lower() in e for e in lines)}
    signed_out = {
        "a form": form and form.stage != "code",
        "a way to sign in": entrance,
        "a demand": any(map(phrases.SIGN_IN_DEMAND.search, said)),
    }
    is_wall = obstacle == SIGN_IN_WALL or bool(form and is_sign_in_address(answer.url))
    return Screen(
        url=answer.url,
        status=answer.status,
        asks_basic=asks_basic,
        form=form,
        entrance=entrance,
        is_wall=answer.status == HTTPStatus.UNAUTHORIZED
        or (is_wall and not any(map(outline.is_shown, exits))),
        is_bot_check=obstacle == BOT_CHECK,
        complains=any(map(words.COMPLAINT.search, said)),
        has_scripts=outline.count("script") > 0,
        has_password_text=password in html,
        signed_in_cues=frozenset(cue for cue, found in signed_in.items() if found),
        signed_out_cues=frozenset(closed | {cue for cue, found in signed_out.items() if found}),
        lines=frozenset(crc32(line.encode(errors="replace")) for line in lines),
    )


def _ways(page: Page) -> Iterator[tuple[int, str, str]]:
    """Links, buttons and forms, each with its words and where it leads, in lower case."""
    outline = page.outline
    for tag, address in (("a", "href"), ("button", "formaction"), ("form", "action")):
        for index in outline.tagged(tag):
            attributes = outline.attributes[index]
            is_short = outline.text_length(index) <= _MAX_LINK_TEXT
            text = (outline.text_of(index) or attributes.get("aria-label")) if is_short else ""
            yield index, (text or "").lower(), (attributes.get(address) or "").lower()


def _entrance(page: Page) -> Entrance | None:
    outline, ranked = page.outline, []
    for index, text, written in _ways(page):
        says_so = bool(words.SIGN_IN.search(text))
        if outline.tags[index] == "form" or not (says_so or "log" in written or "sign" in written):
            continue
        href = outline.attributes[index].get("href") or "#"
        is_link = not href.startswith("#") or href.startswith(("#/", "#!"))
        url = (resolve(page.base_url, href) or "") if is_link else ""
        url = url if is_web_url(url) else ""
        leads_there = bool(url) and is_sign_in_address(url)
        is_usable = url or not page.rendered or outline.is_shown(index)
        if (
            (says_so or leads_there)
            and is_usable
            and not words.SIGN_OUT.search(f"{text} {written}")
        ):
            is_here = bool(url) and URL(url).host == URL(page.url).host
            rank = says_so and leads_there, is_here, says_so, -index
            ranked.append((rank, Entrance(url, node_of(outline, index))))
    return max(ranked, key=lambda each: each[0])[1] if ranked else None
