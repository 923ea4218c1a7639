"""Small pages, and what is shown of them."""

from pagequilt.engine.following import (
    Missing,
    follow,
    train,
)
from pagequilt.engine.html.page import Page


def text_of(page, answer):
    if isinstance(answer, Missing):
        return None
    return page.outline.text_of(page.outline.index_of(answer.node))


def shown(before, selector, after):
    page = Page(after)
    return text_of(page, follow(page, train([Page(before)], [selector]))[0])


def section(heading, *stories, attributes=""):
    items = "".join(f"<li>{story}</li>" for story in stories)
    return f"<section {attributes}><h2>{heading}</h2><ul>{items}</ul></section>"


TOP = section("Top", "Bridge reopens after repairs", "Council backs new library")
NEW_TOP = section("Top", "Storm closes the harbour", "Mayor opens flower show")
SPORT = section("Sport", "Rovers win the cup", "Marathon record falls")
NEW_SPORT = section("Sport", "Coach resigns after defeat", "Young swimmer takes gold")
TOWNS = ("Oslo", "Porto", "Graz", "Turku", "Ghent")
BANNER = "<section><h2>Subscribe</h2><p>Two months for the price of one</p></section>"
