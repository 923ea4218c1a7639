"""When the owner last viewed a page, so that what has come since can stand out."""

from pagequilt.records.pages import PersonalPage
from pagequilt.service.runtime import Runtime

VISIT_GAP_SECONDS = 1800.0  # a view after this long away begins a new visit
VIEW_NOTED_EVERY = 60.0  # seconds; noting each view would cost every request a write


def after_view(page: PersonalPage, now: float) -> PersonalPage | None:
    """None if there is nothing worth writing."""
    away = now - (page.seen_at or page.created_at)
    if away < VIEW_NOTED_EVERY:
        return None
    if away < VISIT_GAP_SECONDS:
        return page.but(seen_at=now)
    return page.but(seen_at=now, new_since=page.seen_at or page.created_at)


async def note_view(runtime: Runtime, page: PersonalPage) -> PersonalPage:
    now = runtime.clock()
    if after_view(page, now) is None:
        return page
    store = runtime.store
    await store.update(PersonalPage, page.id, lambda page: after_view(page, now))
    return await store.get(PersonalPage, page.id) or page
