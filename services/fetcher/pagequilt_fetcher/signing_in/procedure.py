"""Signing in as a person does: find the form, fill it in, and see whether the page has opened."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Protocol

import pyotp

from pagequilt.engine.obstacles import is_sign_in_address
from pagequilt.errors import FetchError
from pagequilt.records.sources import SignIn
from pagequilt.web.urls import may_get_secrets, origin_of
from pagequilt_fetcher.signing_in.attempts import RefusedError
from pagequilt_fetcher.signing_in.forms import Control, Form, Stage
from pagequilt_fetcher.signing_in.marks import has_opened
from pagequilt_fetcher.signing_in.password import Password
from pagequilt_fetcher.signing_in.screens import SIGN_OUT, Entrance, Screen

MOST_LINKS = 2  # followed on the way to the form

Entries = list[tuple[Control, str]]


class Way(Protocol):
    """Plain HTTP, or the browser."""

    async def open(self, url: str) -> Screen: ...

    async def enter(self, entrance: Entrance) -> Screen: ...

    async def submit(self, screen: Screen, form: Form, entries: Entries) -> Screen: ...


class NoFormError(FetchError):
    def __init__(self) -> None:
        super().__init__(
            "sign_in_failed",
            "pagequilt finds no form to sign in with. Give the address of the site's sign-in page.",
        )


class NeedsBrowserError(FetchError):
    def __init__(self) -> None:
        super().__init__(
            "sign_in_failed",
            "The site signs in with a script, so the source must be allowed to use a browser.",
        )


@dataclass(frozen=True)
class Procedure:
    url: str  # the source's
    sign_in: SignIn
    password: Password
    before_sending: Callable[[], Awaitable[None]]

    async def run(self, way: Way, before: Screen) -> Screen:
        """From the source's page signed out, to the same signed in."""
        answer = await self._fill_in(way, await self._find_form(way, before))
        is_asked_again = _is_asked_again(answer)
        is_clean = answer.status < HTTPStatus.BAD_REQUEST and not (
            is_asked_again or answer.complains
        )
        # This also uses up a "Welcome back", which would otherwise count as a change.
        after = _in_working_order(await way.open(self.url))
        if is_clean and self._has_led_on(answer, after):
            after = _in_working_order(await way.open(answer.url))
        if has_opened(before, after) or (is_clean and not after.is_wall):
            return after
        if answer.is_bot_check or (answer.form and answer.form.has_captcha):
            raise RefusedError("The site answered the sign-in with a check for robots.")
        if is_clean:
            raise RefusedError("The site still asks to sign in after it was given the password.")
        raise RefusedError("The site refused the name or the password.")

    def _has_led_on(self, answer: Screen, after: Screen) -> bool:
        """Nobody signs in to follow the form, so such a source means the page that comes next."""
        return is_sign_in_address(after.url) and bool(self.landing_of(answer))

    def landing_of(self, after: Screen) -> str:
        """The address to load in place of the source's, if any."""
        is_elsewhere = is_sign_in_address(self.url) and not is_sign_in_address(after.url)
        return after.url if is_elsewhere and may_get_secrets(self.url, after.url) else ""

    async def _find_form(self, way: Way, before: Screen) -> Screen:
        starts = [self.sign_in.url, self.url] if self.sign_in.url else [self.url]
        for start in dict.fromkeys([*starts, f"{origin_of(self.url)}/"]):
            is_open = start == self.url and not self.sign_in.url
            screen = before if is_open else await way.open(start)
            for _ in range(MOST_LINKS):
                if not _asks_who(_in_working_order(screen)) and screen.entrance:
                    screen = await way.enter(screen.entrance)
            if screen.is_bot_check or (screen.form and screen.form.has_captcha):
                raise FetchError(
                    "bot_check",
                    "A check for robots is in the way of signing in. Sign in with your own "
                    "browser, and give the source that session's cookies instead.",
                )
            if _asks_who(screen):
                return screen
        raise NoFormError

    async def _fill_in(self, way: Way, screen: Screen) -> Screen:
        """Each page of the sign-in in turn. Returns the answer to the last."""
        done: list[Stage] = []
        while (form := screen.form) and _comes_next(form.stage, done, screen):
            self.password.require_home(screen.url)
            if form.action.startswith("http"):
                self.password.require_home(form.action)
            entries = self._entries(form)
            if not done:
                await self.before_sending()
            done.append(form.stage)
            screen = _in_working_order(await way.submit(screen, form, entries))
        if done == ["username"]:
            raise RefusedError("The site took the name, and then did not ask for the password.")
        if done[-1] == "code" and _is_asked_again(screen):
            # No refusal: a site takes each code once, and another source may just have used it.
            raise FetchError(
                "sign_in_failed",
                "The site refused the one-time code. Check the TOTP secret, and the clock.",
            )
        return screen

    def _entries(self, form: Form) -> Entries:
        sign_in = self.sign_in
        pairs = ((form.username, sign_in.username), (form.password, sign_in.password))
        entries = [(control, text) for control, text in pairs if control]
        if form.code and sign_in.totp:
            generator = pyotp.parse_uri(sign_in.totp)
            assert isinstance(generator, pyotp.TOTP)
            code = generator.now()
            entries += zip(form.code, code if len(form.code) > 1 else [code], strict=False)
        elif form.stage == "code":
            raise RefusedError("The site asks for a one-time code: give the sign-in a TOTP secret.")
        return entries


def _asks_who(screen: Screen) -> bool:
    return screen.form is not None and screen.form.stage != "code"


def _is_asked_again(answer: Screen) -> bool:
    return answer.form is not None and SIGN_OUT not in answer.signed_in_cues


def _comes_next(stage: Stage, done: list[Stage], screen: Screen) -> bool:
    order: list[Stage] = ["username", "password", "code"]
    return not done or (order.index(stage) > order.index(done[-1]) and not screen.complains)


def _in_working_order(screen: Screen) -> Screen:
    is_down = screen.status >= 500 or screen.status == HTTPStatus.TOO_MANY_REQUESTS
    if is_down and not screen.is_bot_check:
        raise FetchError("http_error", f"The site answered HTTP {screen.status} while signing in.")
    return screen
