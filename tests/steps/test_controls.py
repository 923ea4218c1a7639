import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.controls import Unsure, find_control, name_of, pick_control
from pagequilt.engine.html.page import Page
from pagequilt.errors import InputError

TABS = "<button id=t1>Overview</button><button id=it>Specs</button><button>Reviews</button>"


def page_with(body):
    return Page(
        f"<title>Shop</title><h1>Kettle</h1><p>For tea.</p>{body}",
        "http://shop.example/",
        rendered=True,
    )


def found_in(before, after, action="click"):
    old, new = page_with(before), page_with(after)
    found = find_control(new, pick_control(old, old.select("#it"), action), action)
    return found if isinstance(found, Unsure) else (new.outline, found[0])


def card(name, id=""):
    return f"<div class=card><h3>{name}</h3><p>A book.</p><button {id}>Details</button></div>"


@pytest.mark.parametrize(
    ("before", "after", "action"),
    [
        (TABS, "<ul><li><a href=#s data-right>Specs</a><li><a href=#o>Overview</a></ul>", "click"),
        (TABS, TABS.replace("Specs", "Buy") + "<p><button data-right>Specs</button>", "click"),
        ("<a href=/log id=it>View history</a>", "<p><a href=/log data-right>History</a>", "click"),
        (
            "<input name=q id=it placeholder=Search>",
            "<input name=q data-right placeholder='Search the shop'>",
            "fill",
        ),
        ("<a id=it>Reviews (12)</a>", "<a id=it data-right>Reviews (13)</a>", "click"),
        (card("Dune") + card("Emma", "id=it"), card("Emma", "data-right") + card("Dune"), "click"),
        (
            "<label>Name <input></label><label>Postcode <input id=it></label>",
            "<label>Postcode <input data-right></label><label>Voucher <input id=it></label>",
            "fill",
        ),
    ],
)
def test_a_control_is_followed(before, after, action):
    outline, index = found_in(before, after, action)

    assert "data-right" in outline.attributes[index]


@pytest.mark.parametrize(
    ("before", "after", "is_absent"),
    [
        (TABS, TABS.replace("Specs", "Buy now"), True),
        (TABS, TABS.replace("Specs", "Delete specs"), True),
        ("<a href=/a id=it>Order</a>", "<a href=/b id=it>Cancel order</a>", True),
        (TABS, TABS.replace("id=it", "id=it hidden"), True),
        (TABS, "<p><a href=#1>Specs</a><p><a href=#2>Specs</a>", False),
        (card("Dune") + card("Emma", "id=it"), card("Dune") + card("Ulysses"), True),
        ("<a>Size 41</a><a id=it>Size 42</a>", "<a>Size 41</a><a id=it>Size 43</a>", True),
        ("<button id=it></button><button class=bin></button>", "<button class=bin></button>", True),
    ],
)
def test_nothing_else_is_taken_for_it(before, after, is_absent):
    assert found_in(before, after).is_absent == is_absent


def sold_out(name):
    return f"<div class=card><h3>{name}</h3><p>Sold out.</p></div>"


@pytest.mark.parametrize(
    "layout",
    [
        card("NAME", "id=it"),
        sold_out("Dune") + card("NAME", "id=it"),
        "<div><h3>NAME</h3><p>£5</p><a href=#d id=it>Details</a> <button>Buy</button></div>",
        "<div><h3><a href=/b>NAME</a></h3><a href=/more id=it>Details</a></div>",
        "<table><tr><td>NAME<td>£5<td><button id=it>Details</button></table>",
    ],
)
def test_the_only_button_of_its_name_is_not_pressed_for_another_item(layout):
    before = layout.replace("NAME", "Emma")

    assert "Emma" in found_in(before, layout.replace("NAME", "Ulysses")).reason
    assert name_of(*found_in(before, before.replace("£5", "£6").replace("A book", "New"))) == (
        "Details"
    )


def test_a_button_that_has_gone_to_another_card_is_not_pressed():
    before, after = sold_out("Dune") + card("Emma", "id=it"), card("Dune") + sold_out("Emma")

    assert isinstance(found_in(before, after), Unsure)


@pytest.mark.parametrize(
    "layout",
    [
        f"<section><h2>NAME</h2>{TABS}</section>",
        "<div><h2>NAME</h2><button id=it>Accept</button> <button>Reject</button></div>",
    ],
)
def test_a_box_of_choices_may_change_its_heading(layout):
    found = found_in(layout.replace("NAME", "Your privacy"), layout.replace("NAME", "Cookies"))

    assert not isinstance(found, Unsure)


def test_an_entry_of_a_menu_does_not_belong_to_the_first():
    def menus(first):
        return f"""<ul><li><a href=/1>{first}</a><li><a href=/2>Maps</a><li><a href=/3>Tides</a>
            <li><a href=/4 id=it>Ferries</a></ul><ul><li><a href=/5>Help</a><li><a href=/6>Jobs</a>
            <li><a href=/7>Press</a><li><a href=/8>Terms</a></ul>"""

    assert name_of(*found_in(menus("News"), menus("Weather"))) == "Ferries"


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["Specs", "Overview", "Buy now", "Delete"]), unique=True))
def test_whatever_takes_its_place_a_step_keeps_to_its_name(names):
    ids = ["t1", "it", "t3", "t4"]
    found = found_in(
        TABS, "".join(f"<button id={i}>{n}</button>" for i, n in zip(ids, names, strict=False))
    )

    assert (None if isinstance(found, Unsure) else name_of(*found)) == (
        "Specs" if "Specs" in names else None
    )


def test_no_step_fills_a_password():
    page = page_with("<input type=password>")

    with pytest.raises(InputError, match="sign-in"):
        pick_control(page, page.select("input"), "fill")
