"""What was revoked, so that a backup from before cannot bring it back. Written by the composer.

These are kept apart from what a restore replaces: see `Runtime.revocations`.
"""

from pagequilt.ids import digest
from pagequilt.store import Record, Store


class Revocation(Record):
    """Id: the digest of a name, so that it tells nothing of what is gone.

    The name is a deleted record's id, or what was stored of a secret that no longer counts.
    """

    collection = "revocations"


def admin_rights_of(user_id: str) -> str:
    return f"admin {user_id}"


async def note_revoked(revocations: Store, *names: str) -> None:
    """Call it before the deletion, which may be cut short."""
    await revocations.put_many([Revocation(id=_id_of(name)) for name in names if name])


async def note_granted_again(revocations: Store, name: str) -> None:
    await revocations.delete(Revocation, _id_of(name))


async def is_revoked(revocations: Store, name: str) -> bool:
    return await revocations.get(Revocation, _id_of(name)) is not None


def _id_of(name: str) -> str:
    return digest(name.encode())
