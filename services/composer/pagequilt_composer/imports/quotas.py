"""What an import needs of a user's quotas."""

import sys
from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.plurals import counted
from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Record
from pagequilt_composer.http.quotas import quota_of

Counted = Literal["sources", "components", "pages", "subscriptions"]

_KINDS: dict[Counted, tuple[type[Record], str, str]] = {
    "sources": (Source, "max_sources", "source"),
    "components": (Pin, "max_components", "block"),
    "pages": (PersonalPage, "max_personal_pages", "page"),
    "subscriptions": (Subscription, "max_subscriptions", "alert"),
}


class Need(BaseModel):
    what: Counted
    adding: int
    used: int = Field(description="With what earlier imports have yet to add.")
    limit: int | None = Field(description="Null for an administrator.")


def _limit(runtime: Runtime, user: User, what: Counted) -> int | None:
    return quota_of(user, what, getattr(runtime.settings, _KINDS[what][1]))


async def need_of(
    runtime: Runtime, user: User, what: Counted, adding: int, promised: int = 0
) -> Need:
    used = await runtime.store.count(_KINDS[what][0], {"owner_id": user.id})
    return Need(what=what, adding=adding, used=used + promised, limit=_limit(runtime, user, what))


async def room_for(runtime: Runtime, user: User, what: Counted) -> int:
    limit = _limit(runtime, user, what)
    return sys.maxsize if limit is None else limit - (await need_of(runtime, user, what, 0)).used


def refusal_of(needs: list[Need]) -> str | None:
    """Names every quota that is in the way."""
    passed = [
        f"This would add {counted(each.adding, _KINDS[each.what][2])} to your {each.used:,}, "
        f"and you may have at most {counted(each.limit, _KINDS[each.what][2])}."
        for each in needs
        if each.limit is not None and each.adding and each.used + each.adding > each.limit
    ]
    advice = "Ask an administrator for a larger quota, or import fewer."
    return " ".join([*passed, advice]) if passed else None
