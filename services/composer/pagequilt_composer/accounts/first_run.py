"""The administrator that every installation has, and the first way in."""

from contextlib import suppress

from pagequilt.records.accounts import FIRST_ADMIN_ID, Credential, User
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.accounts.users import claim_name
from pagequilt_composer.http.credentials import issue_link


async def prepare_first_admin(runtime: Runtime, base_url: str) -> None:
    """Print a sign-in link if the administrator has no other way in."""
    store, settings = runtime.store, runtime.settings
    admin = await _first_admin(runtime)
    sessions = await store.count(Credential, {"owner_id": admin.id, "kind": "session"})
    if admin.password_hash or sessions or settings.admin_token:
        return
    link = await issue_link(store, runtime.clock(), admin.id, base_url)
    print(f"\nOpen this link to sign in. It works once.\n\n  {link}\n", flush=True)


async def _first_admin(runtime: Runtime) -> User:
    while not (user := await runtime.store.get(User, FIRST_ADMIN_ID)):
        with suppress(ConflictError):  # another replica is starting too
            await claim_name(runtime, "admin", FIRST_ADMIN_ID)
            await runtime.store.put(
                User(id=FIRST_ADMIN_ID, name="admin", is_admin=True, created_at=runtime.clock())
            )
    return user
