"""How much one user may keep. Administrators have no quotas."""

from typing import Literal

from fastapi import HTTPException

from pagequilt.records.accounts import User
from pagequilt.records.crawls import CrawlSchedule
from pagequilt.service.runtime import Runtime
from pagequilt.store import Record

QuotaName = Literal["sources", "components", "pages", "subscriptions", "feeds", "crawls"]


def quota_of(user: User, what: QuotaName, default: int) -> int | None:
    return None if user.is_admin else user.quotas.get(what, default)


async def check_quota(
    runtime: Runtime,
    user: User,
    kind: type[Record],
    what: QuotaName,
    default: int,
    *,
    adding: int = 1,
) -> None:
    """Refuse more records of `kind`, which has an index on `owner_id`. `what` is its plural."""
    limit = quota_of(user, what, default)
    if limit is None or not adding:
        return
    if await runtime.store.count(kind, {"owner_id": user.id}) + adding > limit:
        raise HTTPException(
            403, f"You may have at most {limit} {what}. Delete some, or ask an administrator."
        )


async def check_schedule_quota(runtime: Runtime, user: User, adding: int) -> None:
    most = runtime.settings.max_repeated_crawls
    if user.is_admin or not adding:
        return
    if await runtime.store.count(CrawlSchedule, {"owner_id": user.id}) + adding > most:
        raise HTTPException(403, f"At most {most} of your crawls may repeat. Stop one of them.")
