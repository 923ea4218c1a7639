"""Secrets that stand for a user. Only their digests are stored."""

import secrets

from pagequilt.durations import DAY
from pagequilt.ids import digest
from pagequilt.records.accounts import Credential, CredentialKind
from pagequilt.records.revocations import note_revoked
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store

LINK_SECONDS = 7 * DAY
USE_NOTED_EVERY = 3600.0  # seconds; noting each use would cost every request a write


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    return digest(secret.encode(errors="replace"))


def csrf_token_of(session_secret: str) -> str:
    return digest_of(f"csrf {session_secret}")


async def issue(
    store: Store,
    now: float,
    owner_id: str,
    kind: CredentialKind,
    *,
    seconds: float | None,
    name: str = "",
    may_reset_password: bool = False,
) -> tuple[str, Credential]:
    secret = f"pq_{new_secret()}"
    credential = Credential(
        id=digest_of(secret),
        owner_id=owner_id,
        kind=kind,
        name=name,
        created_at=now,
        used_at=now if kind == "session" else None,
        expires_at=None if seconds is None else now + seconds,
        may_reset_password=may_reset_password,
    )
    return secret, await store.put(credential)


async def issue_link(store: Store, now: float, owner_id: str, base_url: str) -> str:
    """A link that signs the user in once. The secret is in the fragment, which no proxy logs."""
    secret, _ = await issue(store, now, owner_id, "link", seconds=LINK_SECONDS)
    return f"{base_url}/#welcome={secret}"


async def look_up(runtime: Runtime, secret: str, kind: CredentialKind) -> Credential | None:
    credential = await runtime.store.get(Credential, digest_of(secret))
    if credential is None or credential.kind != kind:
        return None
    expired = credential.expires_at is not None and credential.expires_at <= runtime.clock()
    return None if expired else credential


async def note_use(runtime: Runtime, credential: Credential) -> None:
    now = runtime.clock()
    if credential.used_at is not None and now - credential.used_at < USE_NOTED_EVERY:
        return
    used = credential.but(used_at=now)
    if credential.kind == "session":
        used = used.but(expires_at=now + runtime.settings.session_days * DAY)
    await runtime.store.put_many([used])  # skipped if it was revoked or used meanwhile


async def revoke(runtime: Runtime, *credential_ids: str) -> None:
    await note_revoked(runtime.revocations, *credential_ids)
    await runtime.store.delete(Credential, *credential_ids)


async def revoke_all(
    runtime: Runtime, owner_id: str, *kinds: CredentialKind, keeping: str = ""
) -> None:
    for kind in kinds:
        owned = runtime.store.scan(Credential, {"owner_id": owner_id, "kind": kind})
        ids = [credential.id async for credential in owned if credential.id != keeping]
        await revoke(runtime, *ids)
