"""A stock line gets other markup with its new words, or none at all."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.clipping import clip
from pagequilt.engine.content import read_content
from pagequilt.engine.fields import extract_like, extract_product, learn_field
from pagequilt.engine.following import Found, advance
from pagequilt.engine.html.page import Page
from pagequilt.engine.ignoring import choose_parts, encode_parts, read_counted
from pagequilt.engine.segmentation import segment, title_of

IN_STOCK = "<p class=price>£8.99</p><p class='instock availability'>In stock (12 available)</p>"
BARE = "<p class=price></p><i class=icon></i> Unavailable"


def shop(offer, name="Dune"):
    state = "instock" if "In stock" in offer else "outofstock"
    return Page(
        f"<title>{name} | Harbour Books</title><nav><a href=/>Home</a></nav>"
        f"<article class='product {state}'><div class=main><h1>{name}</h1>{offer}"
        "<p><a href=/review>Write a review</a></p><form><button>Notify me</button></form></div>"
        f"<h2>Description</h2><p>All about {name}.</p></article>"
    )


def texts_in_turn(signature, *pages):
    texts = []
    for page in pages:
        (answer,), (signature,) = advance(page, [signature])
        texts.append(read_content(page, answer.node).text if isinstance(answer, Found) else None)
    return texts


def bare_pick():
    return learn_field(shop(BARE), extract_product(shop(BARE))["in_stock"].selector)


@pytest.mark.parametrize(
    "offer", [BARE, "<p class=price>£8.99</p>Unavailable", "<div class=alert>Unavailable</div>"]
)
def test_a_line_is_followed_out_of_its_element_and_back(offer):
    signature = learn_field(shop(IN_STOCK), ".availability")
    assert texts_in_turn(signature, *map(shop, [offer, IN_STOCK, offer])) == [
        *("Unavailable", "In stock (12 available)", "Unavailable")
    ]


def test_bare_text_is_picked_by_its_selector_and_followed_into_an_element():
    assert bare_pick().latest.words == "the stock of Dune"
    assert texts_in_turn(bare_pick(), *map(shop, [BARE, IN_STOCK, IN_STOCK, BARE])) == [
        *("Unavailable", "In stock (12 available)", "In stock (12 available)", "Unavailable")
    ]


def test_another_products_line_is_not_shown():
    offered = learn_field(page := shop(BARE), page.selector_of(segment(page)[0].node))
    for signature in (bare_pick(), offered, learn_field(shop(IN_STOCK), ".availability")):
        assert texts_in_turn(signature, shop(BARE, "Emma"), shop(IN_STOCK, "Emma")) == [None, None]


def test_a_line_that_stood_beside_it_does_not_take_its_place():
    beside = "<div class=audio>Audiobook sold out</div>"
    signature = learn_field(shop(IN_STOCK + beside), ".availability")
    back = beside.replace("sold out", "in stock")
    assert texts_in_turn(signature, *map(shop, [beside, back, BARE + beside])) == [
        *(None, None, "Unavailable")
    ]


@pytest.mark.parametrize("other", ["Audiobook sold out", "Sequel coming soon"])
def test_a_new_line_about_something_else_does_not_take_its_place(other):
    price, beside = "<p class=price>£8.99</p>", f"<div class=note>{other}</div>"
    for signature in (learn_field(shop(IN_STOCK), ".availability"), bare_pick()):
        assert texts_in_turn(signature, shop(price + beside), shop(BARE + beside)) == [
            *(None, "Unavailable")
        ]
    late = f"{price}<p class='instock availability'>Ships in 3 weeks</p>{beside}"
    assert texts_in_turn(learn_field(shop(IN_STOCK), ".availability"), shop(late)) != [other]


def test_a_line_keeps_the_words_that_say_whose_it_is():
    online, shop_floor = "<p class=online>Online: in stock</p>", "<p class=shop>Shop: {}</p>"
    signature = learn_field(shop(online + shop_floor.format("sold out")), ".online")
    later = shop_floor.format("in stock")
    assert texts_in_turn(signature, shop(later), shop(f"Online: sold out{later}")) == [
        *(None, "Online: sold out")
    ]


def test_a_line_in_a_list_stays_with_its_card():
    def listing(**lines):
        cards = (f"<li><h3>{name}</h3><b>£5.00</b>{line}</li>" for name, line in lines.items())
        return Page(f"<h1>Books</h1><ul>{''.join(cards)}</ul>")

    stocked = "<p class=stock>In stock</p>"
    signature = learn_field(listing(Dune=stocked, Emma=stocked, Kim=stocked), "li:first-child p")
    later = listing(Emma="Coming soon", Dune="Sold out", Kim=stocked)
    assert texts_in_turn(signature, later, listing(Emma="Sold out", Kim=stocked)) == [
        "Sold out",
        None,
    ]


def test_on_a_sibling_only_the_line_is_taken():
    for signature in (learn_field(shop(IN_STOCK), ".availability"), bare_pick()):
        pages = (shop(offer, "Emma") for offer in (BARE, IN_STOCK))
        fields = [extract_like(page, {"stock": signature})["stock"] for page in pages]
        assert [(each.text, each.value) for each in fields] == [
            *(("Unavailable", False), ("In stock (12 available)", True))
        ]


def test_bare_text_is_clipped_and_titled_as_any_block_is():
    page = shop("<p class=price></p>Sold out &lt;3")
    (answer,), _ = advance(page, [bare_pick()])
    assert clip(page, answer.node).html == '<span data-pq="clip">Sold out &lt;3</span>'
    assert title_of(page, answer.node) == "Dune: stock"

    before = shop(IN_STOCK.replace("(12 available)", "<i>(12 available)</i>"))
    line = before.select(".availability")
    ignored = encode_parts(choose_parts(before, line, "i"))
    last, _ = read_counted(before, line, ignored)
    assert read_counted(page, answer.node, ignored, last)[1].text == "Sold out <3"


def test_bare_text_is_offered_after_the_price():
    page = shop("<p class=price>£8.99</p><i class=icon></i> Unavailable")
    price, line, *others = blocks = segment(page)
    assert (price.title, line.title) == ("Dune: price", "Dune: stock")
    assert read_content(page, line.node).text == "Unavailable"
    inside = [each for each in (price, *others) if each.parent is not None]
    at = page.outline.index_of
    assert inside and all(page.outline.holds(at(blocks[e.parent].node), at(e.node)) for e in inside)


def test_an_ignored_line_that_loses_its_element_counts_again():
    before, after = shop(IN_STOCK), shop(BARE)
    ignored = encode_parts(choose_parts(before, before.select(".main"), ".availability"))
    last, _ = read_counted(before, before.select(".main"), ignored)
    assert (
        "Unavailable" in read_counted(after, after.select(".main"), ignored, last)[0].content.text
    )


LINES = {
    IN_STOCK: "In stock (12 available)",
    IN_STOCK.replace("12", "3"): "In stock (3 available)",
    BARE: "Unavailable",
    "<p class=price>£8.99</p><p class='outofstock availability'>Sold out</p>": "Sold out",
    "<p class=price>£8.99</p><div class=alert>Out of stock</div>": "Out of stock",
}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*LINES]), min_size=2, max_size=6),
    st.sampled_from(["", "<div class=audio>Audiobook sold out</div>"]),
)
def test_any_run_of_states_is_followed(offers, beside):
    first, *later = (shop(each + beside) for each in offers)
    signature = learn_field(first, extract_product(first)["in_stock"].selector)
    assert texts_in_turn(signature, *later) == [LINES[each] for each in offers[1:]]
