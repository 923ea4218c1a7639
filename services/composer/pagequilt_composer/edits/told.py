"""Finding and deleting the notes of what alerts have told."""

from pagequilt.ids import digest
from pagequilt.records.told import Told
from pagequilt.service.runtime import Runtime


def key_of(*ids: str) -> str:
    return digest(" ".join(ids).encode())


async def forget_told_by(runtime: Runtime, alert_id: str) -> None:
    await runtime.revocations.delete_where(Told, {"alert": key_of(alert_id)}, "restored_at")


async def forget_told_of(runtime: Runtime, source_id: str, alert_id: str | None = None) -> None:
    """By one alert, or by all."""
    notes = runtime.revocations.scan(Told, {"source": key_of(source_id)})
    ids = [each.id async for each in notes if not alert_id or each.alert == key_of(alert_id)]
    await runtime.revocations.delete(Told, *ids)
