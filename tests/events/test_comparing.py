"""A comparison marks the card, row, cell or line that changed, and no look-alike."""

from hypothesis import given
from hypothesis import strategies as st

from pagequilt.blobs.clips import clip_with, pack_clip
from pagequilt.engine.clipping.reopening import reopen
from pagequilt.engine.content import read_content
from pagequilt.engine.content.diffing import words_marked
from pagequilt.engine.html.page import Page
from pagequilt_composer.history.marking import marks_of
from tests.events.blocks import change, content, diff, table


def cards(*goods):
    return "".join(
        f"<div class=card id={name}><h3><a href=/{name}>{name}</a></h3><p>{stock}</p></div>"
        for name, stock in goods
    )


def marked(old, new, ignored="none"):
    """For each version: the kind, the id of the nearest element that has one, and the text."""
    clips = []
    for html in (old, new):
        page = Page(f"<div id=block>{html}</div>", "https://site.test/")
        block, left_out = page.select("#block"), {n.mem_id for n in page.dom.css(ignored)}
        clips.append(clip_with(page, block, read_content(page, block, left_out)))
    sides = []
    for clip, marks in zip(clips, marks_of(*(pack_clip(c).packed for c in clips)), strict=True):
        _page, block = reopen(clip.markup, [])
        elements = [node for node in block.traverse() if node.is_element_node]
        sides.append([])
        for mark in marks:
            named = node = elements[mark.element]
            while not named.id:
                named = named.parent
            text = f"{mark.text} #{mark.repeat}" if mark.text else node.text(separator=" ")
            sides[-1].append((mark.kind, named.id, text))
    return sides


def rows(old, new):
    found = diff(content(old), content(new))
    return [(r.op, r.kind, r.text, r.item and r.item.title) for r in found if r.op != "same"]


def test_the_card_that_sold_out_is_marked_and_not_its_look_alikes():
    rest = [("Emma", "In stock"), ("Ulysses", "Sold out"), ("Beloved", "In stock")]
    old, new = cards(("Dune", "In stock"), *rest), cards(("Dune", "Sold out"), *rest)

    assert marked(old, new) == [
        [("changed", "Dune", "Dune In stock"), ("value", "Dune", "In stock")],
        [("changed", "Dune", "Dune Sold out"), ("value", "Dune", "Sold out")],
    ]
    assert rows(old, new) == [
        ("removed", "text", "In stock", "Dune"),
        ("added", "text", "Sold out", "Dune"),
    ]


def test_a_card_that_takes_anothers_place_is_not_that_one_edited():
    old = cards(("Dune", "In stock"), ("Emma", "In stock"), ("Kim", "Few"))
    new = cards(("Dune", "In stock"), ("Ulysses", "In stock"), ("Kim", "Few"))

    assert marked(old, new) == [
        [("removed", "Emma", "Emma In stock")],
        [("added", "Ulysses", "Ulysses In stock")],
    ]
    assert [row[3] for row in rows(old, new)] == ["Emma", "Emma", "Ulysses", "Ulysses"]


def test_a_row_that_moves_with_its_price_has_only_that_cell_marked():
    old = table(["Gold", 12, "EUR"], ["Lead", 12, "EUR"], ["Tin", 14, "EUR"])
    new = table(["Lead", 12, "EUR"], ["Tin", 14, "EUR"], ["Gold", 15, "EUR"])

    assert [[(kind, text) for kind, _, text in side] for side in marked(old, new)] == [
        [("changed", "Gold 12 EUR"), ("value", "12")],
        [("changed", "Gold 15 EUR"), ("value", "15")],
    ]
    moved = [row for row in diff(content(old), content(new)) if row.is_moved]
    assert [[t for t, differs in words_marked(row) if differs] for row in moved] == [["12"], ["15"]]


def test_a_line_with_no_element_of_its_own_is_told_from_its_twin():
    old, new = (f"<p>Mon<br>Open<br>Tue<br>{tuesday}</p>" for tuesday in ("Shut", "Open"))

    assert marked(old, new) == [[("value", "block", "Shut #0")], [("value", "block", "Open #1")]]


def test_parts_that_do_not_count_neither_get_nor_shift_a_mark():
    def block(views, price):
        return f"<p class=v>{views} views</p><p id=p>£{price} <i class=v>{views}</i></p><p>Bye</p>"

    assert marked(block(1, 20), block(2, 15), ".v")[1] == [("value", "p", "£15  2")]


def test_a_link_that_changes_beside_or_amid_changed_text_is_shown():
    links = [
        ("removed", "link", "https://site.test/1.zip"),
        ("added", "link", "https://site.test/2.zip"),
    ]
    texts = [("removed", "text", "Version 1"), ("added", "text", "Version 2")]
    old, new = (f"<p>Version {n}</p><p><a href=/{n}.zip>Download</a></p>" for n in (1, 2))

    assert [row[:3] for row in rows(old, new)] == texts + links
    assert [(each.op, each.kind, each.text) for each in change(old, new).diff] == texts + links
    old, new = (f"<p>Version {n}: <a href=/{n}.zip>Download</a></p>" for n in (1, 2))
    assert [row[:3] for row in rows(old, new)][2:] == links


NAMES = st.sampled_from(["Dune", "Emma", "Ulysses", "Beloved", "Middlemarch"])
SHELVES = st.dictionaries(NAMES, st.sampled_from(["In stock", "Sold out"]), min_size=2)


@given(SHELVES, SHELVES, st.sampled_from(["", "<p>On our shelves</p>"]))
def test_exactly_the_cards_that_differ_are_marked_and_the_diff_holds_both(old, new, loose):
    versions = [f"{loose}{cards(*each.items())}<h6>{len(each)} in all</h6>" for each in (old, new)]
    contents = [content(each) for each in versions]

    for own, other, marks in zip((old, new), (new, old), marked(*versions), strict=True):
        differing = {name for name in own if own[name] != other.get(name)}
        assert {name for kind, name, _ in marks if kind != "moved"} - {"block"} == differing
    for left_out, side in zip(("added", "removed"), contents, strict=True):
        assert [row.text for row in diff(*contents) if row.op != left_out] == side.text.split("\n")
