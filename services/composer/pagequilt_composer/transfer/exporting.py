"""Writing out what a user has set up."""

from pagequilt.records.accounts import User
from pagequilt.store import Store
from pagequilt_composer.delivery.scopes import SCOPE_FIELDS
from pagequilt_composer.transfer.format import VERSION, SavedScope, Setup
from pagequilt_composer.transfer.kinds import KINDS, LEFT_OUT


async def export_setup(store: Store, user: User) -> Setup:
    saved = {kind.field: await kind.save(store, user) for kind in KINDS}
    setup = Setup.model_construct(version=VERSION, left_out=list(LEFT_OUT), **saved)
    _drop_loose_ends(setup)
    return setup


def _drop_loose_ends(setup: Setup) -> None:
    """What was added while the export was read may refer to something that is not in it."""
    known = {component.id for source in setup.sources for component in source.components}
    for page in setup.pages:
        page.tiles = [tile for tile in page.tiles if tile.component_id in known]
    ids = {None, *known, *(each.id for each in setup.sources), *(each.id for each in setup.pages)}
    for group in setup.groups:
        group.rows = [row for row in group.rows if row.source_id in ids]
        ids.add(group.id)
    for page in setup.pages:
        page.tables = [table for table in page.tables if table.group_id in ids]

    def is_tied(scoped: SavedScope) -> bool:
        return ids.issuperset(getattr(scoped, name) for name in SCOPE_FIELDS)

    setup.alerts = [alert for alert in setup.alerts if is_tied(alert)]
    setup.feeds = [feed for feed in setup.feeds if is_tied(feed)]
