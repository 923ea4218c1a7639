"""/v1/pages/{id}/notes: tiles that hold the owner's own words or links."""

from fastapi import APIRouter

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.pages import Note, PersonalPage
from pagequilt_composer.edits.pages import edit_page
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.owned import OwnedPage
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.pages.note_drafts import MAX_NOTES, NoteDraft
from pagequilt_composer.pages.order import moved

router = APIRouter(prefix="/v1/pages/{page_id}/notes", tags=["Personal pages"])


@router.post("", status_code=201)
async def add_note(runtime: CurrentRuntime, page: OwnedPage, draft: NoteDraft) -> Note:
    """Its text is shown as plain text, and its links below that."""
    id = new_id()
    return _note_of(await edit_page(runtime, page.id, lambda page: with_note(page, id, draft)), id)


@router.patch("/{note_id}")
async def change_note(
    runtime: CurrentRuntime, page: OwnedPage, note_id: str, draft: NoteDraft
) -> Note:
    """Rewrite, move or resize a note."""

    def change(page: PersonalPage) -> PersonalPage:
        edited = draft.applied_to(_note_of(page, note_id))
        notes = [edited if note.id == note_id else note for note in page.notes]
        return moved(page.but(notes=notes), note_id, draft.position)

    return _note_of(await edit_page(runtime, page.id, change), note_id)


@router.delete("/{note_id}", status_code=204)
async def remove_note(runtime: CurrentRuntime, page: OwnedPage, note_id: str) -> None:
    def change(page: PersonalPage) -> PersonalPage:
        gone = _note_of(page, note_id)
        return page.but(notes=[note for note in page.notes if note is not gone])

    await edit_page(runtime, page.id, change)


def with_note(page: PersonalPage, id: str, draft: NoteDraft) -> PersonalPage:
    if len(page.notes) >= MAX_NOTES:
        raise InputError(f"A page holds at most {MAX_NOTES} notes.")
    return moved(page.but(notes=[*page.notes, draft.applied_to(Note(id=id))]), id, draft.position)


def _note_of(page: PersonalPage, note_id: str) -> Note:
    for note in page.notes:
        if note.id == note_id:
            return note
    raise not_found("note")
