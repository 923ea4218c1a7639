"""How a site is fetched: what carries over from one of its pages to the others, and to no more."""

from pagequilt.records.groups import Row
from pagequilt.records.sources import Source
from pagequilt.records.steps import with_lessons
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt.web.urls import may_get_secrets
from pagequilt_composer.sources.lifecycle import save_edit

_SECRETS = ("cookies", "cookie_names", "headers", "header_names", "sign_in", "step_texts")
_OTHERS = ("render", "steps", "proxy_id", "min_interval", "max_interval", "awaits_secrets")


async def as_model(store: Store, source: Source) -> Source:
    """With its steps' signatures, since their selectors may be long out of date."""
    return source.but(steps=await with_lessons(store, source.id, source.steps))


def fetched_like(model: Source, source: Source) -> Source | None:
    """`source` with the model's settings. None if it is on another site."""
    if not may_get_secrets(model.url, source.url):
        return None
    has_other_secrets = any(getattr(model, name) != getattr(source, name) for name in _SECRETS)
    holder = (model.signs_in_with or model.id) if model.sign_in else None
    return source.but(
        **{name: getattr(model, name) for name in (*_SECRETS, *_OTHERS)},
        paused=source.paused or model.awaits_secrets,
        signs_in_with=None if holder == source.id else holder,
        secrets_version=source.secrets_version + has_other_secrets,
    )


async def copy_settings(runtime: Runtime, model: Source, rows: list[Row]) -> int:
    """To the same site's other rows, pause included. Returns how many have changed."""
    store, changed = runtime.store, 0
    model = await as_model(store, model)
    for row in rows:
        source = await store.get(Source, row.source_id) if row.source_id != model.id else None
        edited = source and fetched_like(model, source)
        if source and edited and (edited := edited.but(paused=model.paused)) != source:
            await save_edit(runtime, source, edited)
            changed += 1
    return changed
