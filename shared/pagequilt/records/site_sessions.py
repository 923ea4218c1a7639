"""How signing in to a source's site stands. Written by the fetcher."""

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.records.targets import Problem
from pagequilt.store import Record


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
