"""/v1/export and /v1/import"""

from fastapi import APIRouter, Request, Response

from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.paging import Listing
from pagequilt_composer.imports.waiting import open_watches_of
from pagequilt_composer.transfer.exporting import export_setup
from pagequilt_composer.transfer.format import Setup
from pagequilt_composer.transfer.importing import Imported, import_setup
from pagequilt_composer.transfer.kinds import LEFT_OUT
from pagequilt_composer.transfer.sizes import importable

router = APIRouter(prefix="/v1", tags=["Export and import"])


@router.get("/export")
async def export_own_setup(response: Response, runtime: CurrentRuntime, user: CurrentUser) -> Setup:
    """The user's sources, components, groups, pages, alerts and feeds; no secrets or history."""
    response.headers["Content-Disposition"] = 'attachment; filename="pagequilt.json"'
    return importable(await export_setup(runtime.store, user), user, runtime.settings)


@router.get("/export/left-out")
async def list_what_is_left_out(_: CurrentUser) -> Listing[str]:
    """What an export does not hold, in sentences for the user."""
    return Listing(items=list(LEFT_OUT))


@router.post("/import")
async def import_own_setup(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, setup: Setup
) -> Imported:
    """Add what an export holds and the user lacks. If any of it is refused, nothing is added."""
    async with lock(request, user.id):
        imported = await import_setup(runtime, user, setup)
    if setup.waiting_watches:
        await open_watches_of(request).sweep(owner_id=user.id)
    return imported
