"""What a user may say about a personal page."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pagequilt.records.pages import PersonalPage, Tile, TileStyle
from pagequilt_composer.http.bodies import Body, Id, Name, Title
from pagequilt_composer.pages.order import moved

MAX_TILES = 500
MAX_SPAN = 12

Span = Annotated[int, Field(ge=1, le=MAX_SPAN, description="In columns or rows of the grid.")]
Position = Annotated[
    int,
    Field(
        ge=0, le=2 * MAX_TILES, description="From 0, counting notes too; past the end means last."
    ),
]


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


def placed(page: PersonalPage, component_id: str, move: TileMove) -> PersonalPage:
    """With the component's tile added or edited. Without a position, it stays or goes last."""
    tiles = {tile.component_id: tile for tile in page.tiles}
    tiles[component_id] = move.applied_to(
        tiles.get(component_id) or Tile(component_id=component_id)
    )
    return moved(page.but(tiles=list(tiles.values())), component_id, move.position)
