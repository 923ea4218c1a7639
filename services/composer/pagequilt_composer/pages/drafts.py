"""What a user may say about a personal page."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pagequilt.records.pages import Tile, TileStyle
from pagequilt_composer.http.bodies import Body, Id, Name, Title

MAX_TILES = 500
MAX_SPAN = 12

Span = Annotated[int, Field(ge=1, le=MAX_SPAN, description="In columns or rows of the grid.")]
Position = Annotated[int, Field(ge=0, le=MAX_TILES, description="From 0; past the end means last.")]


class TileEdit(Body):
    """Fields left out stay as they are. An empty title shows the component's."""

    title: Title | None = None
    width: Span | None = None
    height: Span | None = None
    style: TileStyle | None = None

    def applied_to(self, tile: Tile) -> Tile:
        changes = {name: value for name, value in self.given().items() if name in Tile.model_fields}
        return tile.model_copy(update=changes)


class TileDraft(TileEdit):
    component_id: Id


class TileMove(TileEdit):
    position: Position | None = None


class TilePlacement(TileMove):
    component_id: Id


class Arrangement(Body):
    """Either list gives all of a page's tiles, in order. An offered component gets pinned."""

    components: list[Id] | None = Field(default=None, max_length=MAX_TILES)
    tiles: list[TileDraft] | None = Field(default=None, max_length=MAX_TILES)

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if self.components is not None and self.tiles is not None:
            raise ValueError("Give `components` or `tiles`, not both")
        return self

    @property
    def wanted(self) -> list[TileDraft] | None:
        if self.components is None:
            return self.tiles
        return [TileDraft(component_id=id) for id in self.components]


class PageDraft(Arrangement):
    title: Name = "My page"


class PageEdit(Arrangement):
    title: Name | None = None


def arranged(present: list[Tile], wanted: list[TileDraft]) -> list[Tile]:
    """A component shows once, and keeps whatever of its tile's settings the draft leaves out."""
    known = {tile.component_id: tile for tile in present}
    tiles = {
        draft.component_id: draft.applied_to(
            known.get(draft.component_id) or Tile(component_id=draft.component_id)
        )
        for draft in wanted
    }
    return list(tiles.values())


def placed(present: list[Tile], component_id: str, move: TileMove) -> list[Tile]:
    """With the component's tile added or edited. Without a position, it stays or goes last."""
    ids = [tile.component_id for tile in present]
    at = ids.index(component_id) if component_id in ids else len(ids)
    tiles = list(present)
    tile = tiles.pop(at) if at < len(ids) else Tile(component_id=component_id)
    tiles.insert(at if move.position is None else move.position, move.applied_to(tile))
    return tiles
