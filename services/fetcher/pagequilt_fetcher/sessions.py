"""A source's signed-in session: what it is made of, and keeping it between checks."""

import base64
from dataclasses import replace

import msgspec
from msgspec import Struct, field

from pagequilt.ids import digest
from pagequilt.records.site_sessions import SiteSession, account_holder
from pagequilt.records.sources import SignIn, Source
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_fetcher.cookie_jar import Cookie, CookieJar
from pagequilt_fetcher.polite import Secrets


class Marks(Struct, frozen=True):
    """What tells the page signed in from the page signed out."""

    proofs: frozenset[str] = frozenset()  # cues that it has only when signed in
    harmless: frozenset[str] = frozenset()  # cues of being signed out that it has even then
    # What it has only when signed out: digests of its lines, and where it redirects to.
    signed_out_lines: frozenset[int] = frozenset()
    signed_out_path: str = ""


class Session(Struct):
    account: str  # a digest of the sign-in that it came from
    began: float = 0.0
    cookies: list[Cookie] = field(default_factory=list)
    storage: str = ""  # the local and session storage of the source's origin, as JSON
    landing: str = ""  # where signing in led, for a source whose address is the sign-in page
    is_basic: bool = False
    needs_browser: bool = False  # plain HTTP shows the page signed out
    # The signed-out page has the password's text too, so masking it would give it away.
    is_password_a_word: bool = False
    plain_marks: Marks | None = None
    rendered_marks: Marks | None = None


def account_of(sign_in: SignIn) -> str:
    return digest(sign_in.model_dump_json().encode())


def session_in(record: SiteSession, sign_in: SignIn, runtime: Runtime) -> Session | None:
    if record.state is None or record.lost_secrets(runtime.keys):
        return None
    session = msgspec.json.decode(runtime.keys.decrypt(record.state), type=Session)
    return session if session.account == account_of(sign_in) else None


def basic_credentials(sign_in: SignIn) -> str:
    return base64.b64encode(f"{sign_in.username}:{sign_in.password}".encode()).decode()


def with_session(secrets: Secrets, sign_in: SignIn, session: Session) -> Secrets:
    headers = dict(secrets.headers)
    if session.is_basic:
        headers["authorization"] = f"Basic {basic_credentials(sign_in)}"
    jar = CookieJar(filter(None, (secrets.url, sign_in.url)), session.cookies)
    return replace(secrets, headers=headers, jar=jar, storage=session.storage)


async def secrets_for_files(runtime: Runtime, source: Source) -> Secrets:
    """For a page's stylesheets and pictures, which use its session but never sign in."""
    secrets = Secrets.of(source, runtime.keys)
    holder = await account_holder(runtime.store, source)
    if sign_in := holder.read_sign_in(runtime.keys):
        record = await runtime.store.get(SiteSession, holder.id)
        if record and (session := session_in(record, sign_in, runtime)):
            return with_session(secrets, sign_in, session)
    return secrets


async def forget_unused_session(store: Store, source_id: str) -> None:
    source = await store.get(Source, source_id)
    if source is None or source.sign_in is None:
        await store.delete(SiteSession, source_id)
