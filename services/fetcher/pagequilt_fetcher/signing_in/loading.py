"""One check of a source that signs in: with the kept session, or else with a new one."""

from dataclasses import replace
from http import HTTPStatus

from msgspec.structs import replace as replace_in

from pagequilt.durations import HOUR
from pagequilt.errors import FetchError
from pagequilt.records.site_sessions import SiteSession
from pagequilt.records.sources import SignIn, Source
from pagequilt.service.runtime import Runtime
from pagequilt.web.urls import may_get_secrets
from pagequilt_fetcher.answers import Answer, Loaded
from pagequilt_fetcher.browser.driver import Driver
from pagequilt_fetcher.loading import Loader, LoadOptions
from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import Secrets
from pagequilt_fetcher.sessions import Session, account_of, session_in, with_session
from pagequilt_fetcher.signing_in.attempts import Attempts, RefusedError
from pagequilt_fetcher.signing_in.marks import has_opened, is_signed_out, marks_of
from pagequilt_fetcher.signing_in.password import Password, sent_elsewhere
from pagequilt_fetcher.signing_in.procedure import NeedsBrowserError, NoFormError, Procedure
from pagequilt_fetcher.signing_in.screens import CLOSED, Screen, read_screen
from pagequilt_fetcher.signing_in.ways import InBrowser, OverHttp

# If the page stays closed after a sign-in, the next sign-in waits this long.
CLOSED_PATIENCE_SECONDS = HOUR


class _SignedOutError(Exception):
    pass


async def load_signed_in(
    runtime: Runtime, loader: Loader, source: Source, sign_in: SignIn, options: LoadOptions
) -> Loaded | None:
    attempts = Attempts(runtime, source, await runtime.store.get(SiteSession, source.id))
    check = _Check(runtime, loader, sign_in, options, attempts)
    try:
        return await check.run()
    except RefusedError as error:
        await attempts.refuse(error)
        raise
    except FetchError as error:
        if check.password.is_in(error.message) and not error.code.startswith("sign_in"):
            raise FetchError(error.code, check.password.masked(error.message)) from None
        raise
    finally:
        await attempts.end()


class _Check:
    def __init__(
        self,
        runtime: Runtime,
        loader: Loader,
        sign_in: SignIn,
        options: LoadOptions,
        attempts: Attempts,
    ) -> None:
        self._runtime = runtime
        self._loader = loader
        self._sign_in = sign_in
        self._options = options
        self._attempts = attempts
        self.password = Password(sign_in, options.url)
        self._procedure = Procedure(options.url, sign_in, self.password, attempts.begin)

    async def run(self) -> Loaded | None:
        urgency = self._options.urgency
        if session := session_in(self._attempts.record, self._sign_in, self._runtime):
            try:
                return await self._load(session, urgency)
            except _SignedOutError:
                urgency = Urgency.UNDER_WAY
            except FetchError as error:
                if error.code != "redirect_loop":  # as between a page and its sign-in
                    raise
        self._attempts.require_leave()
        try:
            session = await self._new_session(urgency)
        except FetchError as error:
            if error.code != "robots":
                raise
            message = "The site's robots.txt does not allow this page, or its sign-in."
            raise FetchError("robots", message) from None
        await self._attempts.keep(session)
        try:
            return await self._load(session, Urgency.UNDER_WAY)
        except _SignedOutError:
            message = "The site took the password, but then showed the page signed out."
            raise FetchError("sign_in_failed", message) from None

    async def _load(self, session: Session, urgency: Urgency) -> Loaded | None:
        secrets, steps = self._secrets(session), self._options.script
        if session.cookies and secrets.jar and not secrets.jar.cookies:
            raise _SignedOutError  # they have all expired
        has_stepped = is_in = False

        async def inspect(answer: Answer) -> None:
            nonlocal is_in
            if not has_stepped:
                await self._require_signed_in(answer, session)
                is_in = answer.status in (HTTPStatus.OK, HTTPStatus.NOT_FOUND)
            elif (await self._read(answer)).is_wall:  # the marks are of the page before its steps
                raise _SignedOutError

        async def script(driver: Driver) -> None:
            nonlocal has_stepped
            if steps:
                await inspect(Answer.of(await driver.look()))
                has_stepped = True
                await steps(driver)
            await _take_from_browser(driver, session, secrets)

        options = replace(
            self._options,
            url=session.landing or self._options.url,
            secrets=secrets,
            urgency=urgency,
            inspect=inspect,
            script=script,
        )
        try:
            page = await self._loader.load(
                replace(options, render="always") if session.needs_browser else options
            )
        except FetchError:
            await self._attempts.keep(_with_cookies(session, secrets), works=is_in)
            raise
        await self._attempts.keep(_with_cookies(session, secrets), works=True)
        if page and session.needs_browser:
            page = replace(page, compared=True)
        return self.password.masked_page(page) if page and not session.is_password_a_word else page

    async def _require_signed_in(self, answer: Answer, session: Session) -> None:
        if answer.status not in (HTTPStatus.OK, *CLOSED):
            return
        if answer.status == HTTPStatus.OK and answer.digest == self._options.last_digest:
            return  # a signed-out page is never stored
        screen = await self._read(answer)
        if screen.asks_basic and session.is_basic:
            raise RefusedError("The site refused the name or the password.")
        if screen.is_bot_check:
            return
        known = session.rendered_marks if answer.rendered else session.plain_marks
        marks = known or marks_of(screen, None)
        is_old = self._runtime.clock() > session.began + CLOSED_PATIENCE_SECONDS
        is_closed = screen.status in CLOSED and is_old
        if screen.is_wall or (not session.is_basic and (is_closed or is_signed_out(screen, marks))):
            raise _SignedOutError
        marks = replace_in(marks, harmless=marks.harmless & screen.signed_out_cues)
        setattr(session, "rendered_marks" if answer.rendered else "plain_marks", marks)

    async def _new_session(self, urgency: Urgency) -> Session:
        session = Session(account_of(self._sign_in), began=self._runtime.clock())
        has_browser = self._options.render != "never" and self._loader.has_browser
        http = self._over_http(session, urgency, has_browser)
        before = await http.open(self._options.url)
        session.is_password_a_word = before.has_password_text
        if before.asks_basic:
            if not may_get_secrets(self._options.url, before.url):
                raise sent_elsewhere(before.url)
            await self._attempts.begin()
            session.is_basic = True
            return session
        try:
            after = await self._procedure.run(http, before)
            session.landing = self._procedure.landing_of(after)
        except (NeedsBrowserError, NoFormError):
            if not has_browser:
                raise
            await self._attempts.withdraw()
            await self._sign_in_with_browser(session)
            http = self._over_http(session, Urgency.UNDER_WAY, has_browser)
            after = await http.open(session.landing or self._options.url)
            session.needs_browser = not has_opened(before, after)
            if session.needs_browser:
                return session
        session.plain_marks = marks_of(after, before)
        return _with_cookies(session, http.secrets)

    async def _sign_in_with_browser(self, session: Session) -> None:
        secrets, has_begun = self._secrets(session), False

        async def script(driver: Driver) -> None:
            nonlocal has_begun
            if has_begun:
                raise FetchError("crashed", "The browser crashed while it was signing in.")
            has_begun = True
            way = InBrowser(driver, self.password, self._read)
            before = await way.look()
            session.is_password_a_word |= before.has_password_text
            after = await self._procedure.run(way, before)
            session.landing = self._procedure.landing_of(after)
            await _take_from_browser(driver, session, secrets)
            session.rendered_marks = marks_of(after, before)

        rendered = await self._loader.render(
            replace(self._options, secrets=secrets, urgency=Urgency.UNDER_WAY, script=script)
        )
        if session.rendered_marks is None:
            message = f"The site answered HTTP {rendered.status} with no page while signing in."
            raise FetchError("sign_in_failed", message)
        _with_cookies(session, secrets)

    def _over_http(self, session: Session, urgency: Urgency, has_browser: bool) -> OverHttp:
        client, secrets = self._loader.client, self._secrets(session)
        return OverHttp(client, secrets, self.password, self._read, urgency, has_browser)

    def _secrets(self, session: Session) -> Secrets:
        given = self._options.secrets or Secrets(self._options.url)
        return with_session(given, self._sign_in, session)

    async def _read(self, answer: Answer) -> Screen:
        sign_in = self._sign_in
        return await self._runtime.workers.run(
            read_screen, answer, sign_in.username, sign_in.password
        )


def _with_cookies(session: Session, secrets: Secrets) -> Session:
    assert secrets.jar
    session.cookies = secrets.jar.cookies
    return session


async def _take_from_browser(driver: Driver, session: Session, secrets: Secrets) -> None:
    assert secrets.jar
    secrets.jar.replace(await driver.cookies())
    if may_get_secrets(secrets.url, driver.url):
        session.storage = await driver.storage()
