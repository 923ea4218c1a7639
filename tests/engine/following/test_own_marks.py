"""A block with a class that nothing else has is found without a survey of its page."""

import pytest

from pagequilt.engine.following import follow, train
from pagequilt.engine.html.page import Page
from tests.engine.following.small_pages import BANNER, NEW_TOP, SPORT, TOP, section, text_of

STORIES = ["Bridge reopens after repairs", "Storm closes the harbour", "Mayor opens flower show"]


def lead(story, mark="class=lead"):
    return f"<main><article {mark}><h2>{story}</h2><p>More on how: {story}</p></article></main>"


def answer(before, selector, after):
    page = Page(after)
    (found,) = follow(page, train([*map(Page, before)], [selector]), learning=False)
    return page, found


@pytest.mark.parametrize("mark", ["class=lead", "class=md:w-[3/4]", "data-area='top story'"])
def test_a_lead_story_is_found_unread_when_the_page_shifts(mark):
    before = [lead(story, mark) + SPORT for story in STORIES[:2]]
    page, found = answer(before, "article", BANNER + lead(STORIES[2], mark) + SPORT)

    assert "outline" not in vars(page)
    assert text_of(page, found).startswith(STORIES[2])


def test_a_mark_that_two_blocks_now_have_settles_nothing():
    before = [lead(story) for story in STORIES[:2]]
    _, found = answer(before, "article", lead(STORIES[2]) + lead("Coach resigns after defeat"))
    assert "only it has" not in found.reason


def test_a_mark_does_not_outweigh_a_lasting_heading():
    before = [each.replace("<section", "<section class=first") + SPORT for each in (TOP, NEW_TOP)]
    swapped = section("Sport", "Rovers win the cup", "Record falls", attributes="class=first")
    page, found = answer(before, ".first", swapped + NEW_TOP)
    assert text_of(page, found).startswith("Top")
