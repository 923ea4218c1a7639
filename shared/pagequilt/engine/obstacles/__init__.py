"""Recognising a page that stands in the way of the one that was asked for.

A wall is told from a banner by what else the page has: next to nothing.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.obstacles import phrases
from pagequilt.engine.obstacles.passages import Passage, read_passages
from pagequilt.engine.placeholders import is_placeholder

# Characters of text. Consent walls can be wordy; the others say little.
_MAX_PAGE_TEXT = 30_000
_MAX_CONSENT_TEXT = 5000
_MAX_CHECK_TEXT = 1000
_MAX_SIGN_IN_TEXT = 250
_MAX_NOTICE_TEXT = 200
_CHALLENGES = (
    "#challenge-form, #challenge-running, #challenge-stage, #cf-challenge-running, #px-captcha,"
    "#anubis_challenge, iframe[src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource],"
    "script[src*='captcha-delivery.com'], form[action*=validateCaptcha]"
)
_SIGN_IN_ADDRESS = re.compile(
    r"(?:[/=:#]|wp-|user)(?:(?:log|sign)[_-]?(?:in|on)|sessions?/new|anmeld(?:en|ung)|connexion)"
    r"(?:\.\w+)?(?:[/?&;#]|$)"
)
_MOUNTS = "#root, #app, #__next, #__nuxt, app-root, [data-reactroot], [aria-busy=true]"


@dataclass(frozen=True)
class Obstacle:
    code: str
    message: str


BOT_CHECK = Obstacle("bot_check", "The site answered with a check for robots instead of the page.")
CONSENT_WALL = Obstacle(
    "consent_wall",
    "The site asks for consent to cookies instead of showing the page. "
    "Add a step that accepts, or give the source your own browser's cookies.",
)
SIGN_IN_WALL = Obstacle(
    "sign_in_wall",
    "The site asks to sign in instead of showing the page. "
    "Give the source a name and a password, or the cookies of a signed-in session.",
)
EMPTY_SHELL = Obstacle(
    "empty_shell", "The page is empty or still loading. Its content may need a browser to appear."
)


def find_obstacle(page: Page) -> Obstacle | None:
    if isinstance(page, ConvertedPage):
        return None
    outline = page.outline
    if outline.text_length(outline.body) > _MAX_PAGE_TEXT:
        return None
    passages = read_passages(outline)
    content = [each for each in passages if each.role not in ("frame", "control")]
    if _is_bot_check(page, content):
        return BOT_CHECK
    if _is_consent_wall(outline, passages, content):
        return CONSENT_WALL
    if _is_sign_in_wall(page, content):
        return SIGN_IN_WALL
    if _is_shell(page, passages, content):
        return EMPTY_SHELL
    return None


def is_sign_in_address(url: str) -> bool:
    """Whether it names a page for signing in. A page to return to, in its query, does not count."""
    parts = urlsplit(url.lower())
    named = [pair for pair in parts.query.split("&") if pair.startswith(("title=", "action="))]
    return bool(
        _SIGN_IN_ADDRESS.search(unquote("&".join([parts.path, *named, f"#{parts.fragment}"])))
    )


def is_sent_to_sign_in(page: Page, asked_url: str) -> bool:
    """Whether a redirect led to a sign-in form. That is a wall, however much else the page has."""
    if page.url == asked_url or is_sign_in_address(asked_url):
        return False
    reached, asked = urlsplit(page.url), urlsplit(asked_url)
    will_return = reached.path != asked.path != "/" and asked.path in unquote(reached.query)
    return (will_return or is_sign_in_address(page.url)) and _has_password_field(page.outline)


def _has_password_field(outline: Outline) -> bool:
    kinds = (outline.attributes[index].get("type") or "" for index in outline.tagged("input"))
    return any(kind.lower() == "password" for kind in kinds)


def _length(passages: list[Passage]) -> int:
    return sum(len(each.text) for each in passages)


def _apart_from(subject: re.Pattern[str], passages: list[Passage]) -> list[Passage]:
    return _beyond_small_print([each for each in passages if not subject.search(each.text)])


def _beyond_small_print(passages: list[Passage]) -> list[Passage]:
    """What is left without legal links, and without a heading that names the site."""
    left = [
        each
        for each in passages
        if each.role == "heading"
        or len(each.text) > 80
        or not phrases.SMALL_PRINT.search(each.text)
    ]
    if left and left[0].role == "heading" and not re.search(r"\d", left[0].text):
        return left[1:]
    return left


def _is_bot_check(page: Page, content: list[Passage]) -> bool:
    if _length(content) > _MAX_CHECK_TEXT:
        return False
    if page.dom.css_first(_CHALLENGES):
        return True
    title = "".join(map(page.outline.text_of, page.outline.tagged("title")[:1])).lower()
    for piece in re.split(" [|·–-] ", title[:200]):
        if (said := phrases.BOT_CHECK.search(piece)) and len(piece) - said.end() <= 3:
            return True
    # Further down, or above a form to fill in, it guards only that form.
    opening = [each for each in content if each.text][:3]
    return (
        any(phrases.BOT_CHECK.search(each.text) for each in opening)
        and len(_apart_from(phrases.BOT_CHECK, content[:3])) <= 1
        and not page.dom.css_first("textarea:not([name*=captcha]), input[type=email]")
    )


def _is_consent_wall(outline: Outline, passages: list[Passage], content: list[Passage]) -> bool:
    about = [each for each in content if phrases.CONSENT.search(each.text)]
    if not about or _length(content) > _MAX_CONSENT_TEXT:
        return False
    buttons = [
        each
        for each in passages
        if each.role in ("control", "link")
        and len(each.text) <= 50
        and phrases.ACCEPT.search(each.text)
    ]
    if not buttons:
        return False
    statement = max(about, key=lambda each: len(each.text)).index
    box = next(
        around
        for around in (statement, *outline.ancestors(statement))
        if any(outline.holds(around, each.index) for each in buttons)
    )
    pressed = set(buttons)
    content = [each for each in content if each not in pressed]
    inside = [each for each in content if outline.holds(box, each.index)]
    outside = [each for each in content if not outline.holds(box, each.index)]
    if _beyond_small_print(outside):
        return False
    # The box may be the whole page, with a banner loose among ordinary content.
    others = _apart_from(phrases.CONSENT, inside)
    if (
        any(each.role == "heading" and each.index > buttons[-1].index for each in inside[1:])
        and others
    ):
        return False
    opening = next((each for each in inside if each.text), None)
    if opening in about or box != outline.body:
        return _length(others) <= _length(about)
    return not others


def _is_sign_in_wall(page: Page, content: list[Passage]) -> bool:
    outline = page.outline
    has_password = _has_password_field(outline)
    demanded = any(phrases.SIGN_IN_DEMAND.search(each.text) for each in content)
    if not (has_password or demanded) or _length(content) > _MAX_CHECK_TEXT:
        return False
    others = _apart_from(phrases.SIGN_IN, content)
    opening = next((each for each in content if each.role == "heading"), None)
    if opening and len(opening.text) <= 60 and phrases.SIGN_IN.search(opening.text):
        # A sign-in box above other sections is only a box.
        has_sections = any(
            each.role == "heading" and not phrases.SIGN_IN.search(each.text) for each in content
        )
        return not has_sections and _length(others) <= _MAX_SIGN_IN_TEXT
    forms = outline.tagged("form")
    return all(any(outline.holds(form, each.index) for form in forms) for each in others)


def _is_shell(page: Page, passages: list[Passage], content: list[Passage]) -> bool:
    waiting = [
        each
        for each in content
        if is_placeholder(each.text)
        or (len(each.text) <= _MAX_NOTICE_TEXT and phrases.NEEDS_SCRIPTS.search(each.text))
    ]
    if not passages:
        return not page.dom.css_first("input, frame")
    outline = page.outline
    unfilled = (not outline.text_length(outline.index_of(each)) for each in page.dom.css(_MOUNTS))
    if not waiting and not (outline.count("script") and any(unfilled)):
        return False
    placeholders = set(waiting)
    return not _beyond_small_print([each for each in content if each not in placeholders])
