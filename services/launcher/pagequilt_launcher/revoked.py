"""Taking out of a restored store what was revoked after its backup was made."""

from collections.abc import AsyncIterator
from functools import partial

from pagequilt.encryption import Keyring
from pagequilt.records.accounts import Credential, User
from pagequilt.records.pages import PersonalPage
from pagequilt.records.preferences import Preferences
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.revocations import admin_rights_of, is_revoked
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Delivery, Feed, NotificationTarget, Subscription
from pagequilt.store import Store


async def withdraw_revoked(store: Store, revocations: Store, keys: Keyring) -> list[str]:
    """Returns the names of the users who are left without a password."""
    revoked = partial(is_revoked, revocations)
    for kind in (Credential, NotificationTarget, NamedProxy):
        async for record in store.scan(kind):
            if await revoked(record.id):
                await store.delete(kind, record.id)
    async for feed in store.scan(Feed):
        if await revoked(feed.id) or await revoked(feed.token_digest):
            await store.delete(Feed, feed.id)
    async for page in store.scan(PersonalPage):
        links = [link for link in page.links if not await revoked(link.id)]
        if links != page.links:
            await store.put(page.but(links=links))
    async for subscription in store.scan(Subscription):
        secret = subscription.secret
        if await revoked(subscription.id):
            await store.delete_where(Delivery, {"subscription_id": subscription.id})
            await store.delete(Subscription, subscription.id)
        elif keys.opens(secret) and await revoked(keys.decrypt(secret)):
            await store.put(subscription.but(secret=None, old_secret=None))
    async for preferences in store.scan(Preferences):
        if await revoked(preferences.stop_key):
            await store.put(preferences.without_mail())
    return [name async for name in _withdraw_from_users(store, revocations)]


async def _withdraw_from_users(store: Store, revocations: Store) -> AsyncIterator[str]:
    revoked = partial(is_revoked, revocations)
    async for stored in store.scan(User):
        user = stored
        if await revoked(admin_rights_of(user.id)):
            user = user.but(is_admin=False)
        if await revoked(user.id):
            user = user.but(leaving=True)  # the composer deletes the rest as it starts
            async for source in store.scan(Source, {"owner_id": user.id}):
                await store.put(source.but(paused=True))
        elif await revoked(user.password_hash):
            user = user.but(password_hash="")
            yield user.name
        if user != stored:
            await store.put(user)
