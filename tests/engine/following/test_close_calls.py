"""Where the network alone could go either way, and what the block is known by must decide."""

import pytest

from pagequilt.engine.following import (
    Found,
    Missing,
    describe,
    follow,
    train,
)
from pagequilt.engine.html.page import Page
from tests.engine.following.small_pages import BANNER, SPORT, TOP, TOWNS, section, shown, text_of


def test_a_box_that_keeps_its_heading_and_text_is_found_without_its_new_neighbour():
    rows = "".join(f"<tr><td>{town}</td><td>{n}</td></tr>" for n, town in enumerate(TOWNS))
    before = f"""{TOP}<aside>{SPORT}<section id=it><h2>Rainfall</h2><table>{rows}</table></section>
        {BANNER}</aside>"""
    after = f"""<div><div class=a><div class=b><h3>Rainfall</h3></div><div><table>{rows}</table>
        </div></div><div class=a><h3>Contact</h3><p>Call us on any weekday</p></div></div>
        <div><div class=a><h3>Sport</h3></div><div class=a><h3>Top</h3></div></div>"""
    assert shown(before, "#it", after) == shown(before, "#it", before)


def test_a_deleted_section_is_not_found_in_the_menu_that_still_names_it():
    stories = (f"<a href=/travel/{n}>A week in {town}</a>" for n, town in enumerate(TOWNS))
    entries = "".join(f"<li><a href=/{each}>{each}</a></li>" for each in ("Maps", "Deals", "Visas"))
    menu = f"<nav><div><span>Travel</span><ul>{entries}</ul></div></nav>"
    before = TOP + section("Travel", *stories, attributes="id=it") + SPORT
    assert shown(before, "#it", f"{menu}<main><div class=new>Another page</div></main>") is None


def columns(day, *lengths):
    def column(side, length):
        titles = (f"{TOWNS[n % 5]}{side}x{day} story{day}{side}n{n}" for n in range(length))
        stories = "".join(
            f"<p><a href=/{day}/{side}/{title[-2:]}>{title}</a></p>" for title in titles
        )
        return f"<div class=column>{stories}</div>"

    inside = "".join(column(side, length) for side, length in enumerate(lengths) if length)
    return Page(f"<h1>The Wire</h1><div class=row>{inside}</div><footer>Write to us</footer>")


@pytest.mark.parametrize("length", [5, 20, 60])
def test_a_column_that_changes_wholly_may_change_its_length_too(length):
    signatures = train([columns(day, 20, 20) for day in range(4)], [".column:last-child"])
    page = columns(9, 20, length)
    (answer,) = follow(page, signatures)
    assert text_of(page, answer) == text_of(page, Found(page.select(".column + div"), 1, ""))


def test_a_menu_that_unfolds_between_its_neighbours_is_still_the_menu():
    def page(inner, classes):
        entries = (f"<li><a href=/{town}>{town} office</a>{inner(town)}</li>" for town in TOWNS)
        menu = f"<div class={classes}><ul>{''.join(entries)}</ul></div>"
        return f"<header>Field guide</header>{menu}<main>{TOP}</main>"

    def pages_of(town):
        return (
            f"<ul>{''.join(f'<li><a href=/{town}/{n}>{town} form {n}</a>' for n in range(12))}</ul>"
        )

    text = shown(page(lambda _: "", "a1x"), "div", page(pages_of, "q7z"))
    assert text.startswith("Oslo office") and text.endswith("Ghent form 11")


@pytest.mark.parametrize("picked", ["section + section", "section + section > p"])
def test_a_name_that_is_now_on_two_different_blocks_chooses_neither(picked):
    before = f"<main>{TOP}<section><h2>Sport</h2><p>Rovers draw again at home</p></section></main>"
    after = "".join(f"<div><h3>Sport</h3><p>{who} win away</p></div>" for who in ("Town", "City"))
    (answer,) = follow(Page(after), train([Page(before)], [picked]))
    assert isinstance(answer, Missing)
    assert answer.candidates


def test_a_wrapper_that_takes_in_more_does_not_replace_the_picked_box():
    box = "<div class=counts><b>{}</b> active cases, <b>291</b> people who have recovered</div>"
    before = f"{TOP}<section id=status>{box.format(3666)}</section>{SPORT}"
    after = f"{TOP}<section id=status><i>As of noon</i>{box.format(4000)}</section>{SPORT}"
    assert shown(before, ".counts", after).startswith("4000 active cases")


def _paper(heading, first, box):
    def stories(folder, start):
        links = (f"<li><a href=/{folder}/{n}>Story {n} from {TOWNS[n % 5]}</a>" for n in range(9))
        return f"<ul>{''.join([*links][start : start + 4])}</ul>"

    return [box.format(heading, stories("news", first)), box.format("Sport", stories("sport", 0))]


@pytest.mark.parametrize("heading", ["Top stories", "Letters"])
def test_a_list_whose_markup_and_entries_change_at_once_is_known_by_its_heading(heading):
    top, sport = _paper("Top stories", 0, "<section class=box><h2>{}</h2>{}</section>")
    panel = "<div class=panel><div class=head><h3>{}</h3></div><div class=body>{}</div></div>"
    after = "<div>{1}</div><div><p>Welcome</p>{0}</div>".format(*_paper(heading, 5, panel))
    found = shown(f"<main>{top}<aside>{sport}</aside></main>", "main > section", after)
    assert found.startswith("Top stories Story 5") if heading == "Top stories" else found is None


def test_a_list_in_a_wiki_is_known_by_its_heading_and_not_by_its_first_entry():
    edit = "<span>[</span><a href=/edit>edit</a><span>]</span>"
    news = "".join(f"<li>The <a href=/{town}>{town}</a> ferry is late" for town in TOWNS)
    facts = "".join(f"<li>... that <a href=/{town}>{town}</a> has trams?" for town in TOWNS)
    rest = f"<h2>Facts {edit}</h2><ul>{facts}</ul>"
    before = f"<h2><span>In the news</span>{edit}</h2><ul>{news}</ul>{rest}"
    page, it = Page(before), "ul:first-of-type"
    assert describe(page, page.select(it)).words == "the block under “In the news”"
    after = before.replace(news, "<li>Storms close <a href=/quay>a quay</a><li>Prices fall")
    assert shown(before, it, after) == "Storms close a quay Prices fall"
    assert shown(before, it, rest) is None


def test_a_grid_of_goods_is_not_named_after_its_first():
    cards = "".join(f"<li><h3>Map of {town}</h3><p>£4.50</p>" for town in TOWNS)
    page = Page(f"<h1>Maps</h1><section id=it><ol>{cards}</ol><p>Page 1 of 2</p></section>")
    assert describe(page, page.select("#it")).words == "the block under “Maps”"
