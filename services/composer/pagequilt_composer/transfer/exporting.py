"""Writing out what a user has set up."""

from pagequilt.records.accounts import User
from pagequilt.store import Store
from pagequilt_composer.transfer.format import VERSION, Setup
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
    setup.alerts = [a for a in setup.alerts if {a.source_id, a.component_id, a.page_id} <= ids]
    setup.feeds = [feed for feed in setup.feeds if {feed.component_id, feed.page_id} <= ids]
