"""How signing in to a source's site stands. Written by the fetcher."""

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.records.sources import Source
from pagequilt.records.targets import Problem
from pagequilt.store import Record, Store
from pagequilt.web.urls import may_get_secrets


class SiteSession(Record):
    """Its id is the source's. It outlives targets, so no edit has a refused password sent again."""

    collection = "site_sessions"

    state: Encrypted | None = None  # cookies, and all else that makes the session, as JSON

    ask: int = 0  # the source's `sign_in_asks` that the rest is about
    tries: int = 0  # times that the password was sent since the page was last seen signed in
    tried_at: float = 0.0
    under_way_until: float = 0.0
    refusal: Problem | None = None

    def lost_secrets(self, keys: Keyring) -> list[str]:
        """Nobody has to enter these again: the next check signs in anew."""
        return keys.lacks(state=self.state)


async def account_holder(store: Store, source: Source) -> Source:
    """The source whose sign-in and session this one uses: itself, or its group's example.

    With a session each, 200 pages of one site would sign in 200 times, and lock the account as
    soon as its password changed.
    """
    other = await store.get(Source, source.signs_in_with) if source.signs_in_with else None
    return other if other and other.sign_in and may_get_secrets(other.url, source.url) else source
