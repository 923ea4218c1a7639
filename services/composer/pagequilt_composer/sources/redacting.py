"""Keeping the secrets in sources' addresses from everyone but their owner."""

from collections.abc import Iterable

from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.store import Store
from pagequilt_composer.sources.address_secrets import Redactor


def addresses_of(source: Source, target: Target | None) -> list[str]:
    """All that its clips' links may have been resolved against."""
    reached = [target.latest.url] if target and target.latest else []
    return [source.url, *reached, *source.former_urls]


async def redactor_for(store: Store, source_ids: Iterable[str]) -> Redactor:
    sources = (await store.get_many(Source, list(set(source_ids)))).values()
    targets = await store.get_many(Target, [source.target_id for source in sources])
    return Redactor(url for s in sources for url in addresses_of(s, targets.get(s.target_id)))
