"""The one order in which a page shows its tiles and its notes."""

from pagequilt.records.pages import PersonalPage


def order_of(page: PersonalPage) -> list[str]:
    """The ids of components, notes and groups. `page.tiles` fills the places that others leave."""
    tiles = [tile.component_id for tile in page.tiles]
    notes = [*(note.id for note in page.notes), *(table.group_id for table in page.tables)]
    is_tile, unplaced = set(tiles), iter(tiles)
    order = [
        next(unplaced) if id in is_tile else id for id in page.order if id in is_tile or id in notes
    ]
    return [*order, *unplaced, *(id for id in notes if id not in page.order)]


def moved(page: PersonalPage, id: str, position: int | None) -> PersonalPage:
    """With a tile or a note at this position. Without one it stays, or goes last if it is new."""
    order = order_of(page)
    if position is not None:
        order.remove(id)
        order.insert(position, id)
    places = {each: place for place, each in enumerate(order)}
    tiles = sorted(page.tiles, key=lambda tile: places[tile.component_id])
    return page.but(tiles=tiles, order=order if page.notes or page.tables else [])
