"""Going through all stored secrets: to encrypt them anew, or to list those that no key opens."""

from collections.abc import AsyncIterator

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.monitoring.logs import printable
from pagequilt.records.accounts import User
from pagequilt.records.preferences import MailServer
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.site_sessions import SiteSession
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import NotificationTarget, Subscription
from pagequilt.store import Store
from pagequilt.store.port import R
from pagequilt.web.urls import origin_of
from pagequilt_launcher.keys import KEY_FILE

KINDS_WITH_SECRETS = (Source, SiteSession, Subscription, NotificationTarget, NamedProxy, MailServer)


def reencrypted(record: R, keys: Keyring) -> R | None:
    """With the first key. None if the record has no secret that the keys open."""
    renewed = {
        name: keys.encrypt(keys.decrypt(value))
        for name, value in record
        if isinstance(value, Encrypted) and keys.opens(value)
    }
    return record.but(**renewed) if renewed else None


async def reencrypt_all(store: Store, keys: Keyring) -> int:
    """Returns how many records were written. Safe beside running services, and to repeat."""
    count = 0
    for kind in KINDS_WITH_SECRETS:
        async for record in store.scan(kind):
            if any(isinstance(value, Encrypted) for _, value in record):
                count += bool(await store.update(kind, record.id, lambda r: reencrypted(r, keys)))
    return count


async def report_of_lost(store: Store, keys: Keyring) -> str:
    """For the operator. Empty if the keys open every secret."""
    lines = [f"  {printable(line)}" async for line in _lost(store, keys)]
    if not lines:
        return ""
    return "\n".join(
        [
            "No key that is here opens these secrets, so they must be entered again:",
            *lines,
            "Until then those sources are not fetched, and events for those alerts wait. If you "
            f"have the key, add it to PAGEQUILT_SECRET_KEY or to {KEY_FILE} in the data folder.",
        ]
    )


async def _lost(store: Store, keys: Keyring) -> AsyncIterator[str]:
    names = {user.id: user.name async for user in store.scan(User)}

    def line(what: str, record: Source | Subscription, lost: list[str]) -> str:
        # The rest of an address may be a secret too, and is for its owner alone.
        site, owner = origin_of(record.url or ""), names.get(record.owner_id)
        return f"{what} {record.id} ({site}, of {owner}): {', '.join(lost)}"

    async for source in store.scan(Source):
        if lost := source.lost_secrets(keys):
            yield line("source", source, lost)
    async for subscription in store.scan(Subscription):
        if lost := subscription.lost_secrets(keys):
            yield line("webhook", subscription, lost)
    async for target in store.scan(NotificationTarget):
        if target.lost_secrets(keys):
            yield f"notification target {target.id} ({target.name}): url"
    async for proxy in store.scan(NamedProxy):
        if proxy.lost_secrets(keys):
            yield f"proxy {proxy.id} ({proxy.name}): password"
    async for server in store.scan(MailServer):
        if server.lost_secrets(keys):
            yield f"mail server ({server.host}): password"
