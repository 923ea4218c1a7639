"""Read-only links to a personal page."""

from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from pagequilt.errors import InputError
from pagequilt.records.pages import PersonalPage, ShareLink
from pagequilt.records.revocations import note_revoked
from pagequilt_composer.edits.pages import edit_page
from pagequilt_composer.http.access import CurrentRuntime, base_url_of
from pagequilt_composer.http.bodies import Body, Title
from pagequilt_composer.http.credentials import digest_of, new_secret
from pagequilt_composer.http.owned import OwnedPage
from pagequilt_composer.http.paging import Listing
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.pages.views import path_of

router = APIRouter(prefix="/v1/pages/{page_id}/links", tags=["Personal pages"])

MAX_LINKS = 50


class LinkDraft(Body):
    name: Title = Field(default="", description="A reminder of who has it.")


class LinkView(BaseModel):
    id: str
    name: str
    created_at: datetime


class NewLink(LinkView):
    key: str = Field(description="Shown only now, as is `url`.")
    url: str


@router.post("", status_code=201)
async def share_page(
    request: Request, runtime: CurrentRuntime, page: OwnedPage, draft: LinkDraft | None = None
) -> NewLink:
    """Whoever has the link can see the page and its tiles, and nothing else."""
    key = f"{page.id}.{new_secret()}"
    link = ShareLink(
        id=digest_of(key), name=draft.name if draft else "", created_at=runtime.clock()
    )

    def change(page: PersonalPage) -> PersonalPage:
        if len(page.links) >= MAX_LINKS:
            raise InputError(f"A page has at most {MAX_LINKS} links. Revoke one first.")
        return page.but(links=[*page.links, link])

    await edit_page(runtime, page.id, change)
    return NewLink(**dict(link), key=key, url=base_url_of(request) + path_of(page, key))


@router.get("")
async def list_links(page: OwnedPage) -> Listing[LinkView]:
    return Listing(items=[LinkView(**dict(link)) for link in page.links])


@router.patch("/{link_id}")
async def rename_link(
    runtime: CurrentRuntime, page: OwnedPage, link_id: str, draft: LinkDraft
) -> LinkView:
    renamed = _link_of(page, link_id).model_copy(update={"name": draft.name})

    def change(page: PersonalPage) -> PersonalPage:
        return page.but(links=[renamed if link.id == link_id else link for link in page.links])

    await edit_page(runtime, page.id, change)
    return LinkView(**dict(renamed))


@router.delete("/{link_id}", status_code=204)
async def revoke_link(runtime: CurrentRuntime, page: OwnedPage, link_id: str) -> None:
    await note_revoked(runtime.revocations, _link_of(page, link_id).id)

    def change(page: PersonalPage) -> PersonalPage:
        return page.but(links=[link for link in page.links if link.id != link_id])

    await edit_page(runtime, page.id, change)


def _link_of(page: PersonalPage, link_id: str) -> ShareLink:
    for link in page.links:
        if link.id == link_id:
            return link
    raise not_found("link")
