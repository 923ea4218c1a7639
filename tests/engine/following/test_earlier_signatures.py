"""Signatures that the first release stored have no names, and are protected all the same."""

from pathlib import Path

import msgspec
import pytest

from pagequilt.engine.following import Missing, Signature, advance, description_of, follow
from pagequilt.engine.html.page import Page
from tests.engine.following.earlier_pages import (
    BUY_NEW,
    PICKS,
    card,
    dashboard,
    offer,
    product,
    rates,
)
from tests.engine.following.fact_pages import found_in_turn

STORED = msgspec.json.decode(
    Path(__file__).with_name("earlier_signatures.json").read_bytes(), type=dict[str, Signature]
)


@pytest.mark.parametrize("pick", PICKS)
def test_it_finds_its_block_and_gains_a_name(pick):
    html, selector = PICKS[pick]
    page = Page(f"{html}<footer>Write to us</footer>")
    (answer,), (signature,) = advance(page, [STORED[pick]])
    assert answer.node.mem_id == page.select(selector).mem_id
    assert not STORED[pick].names
    assert signature.names
    assert description_of(signature).words != description_of(STORED[pick]).words


@pytest.mark.parametrize(
    ("pick", "after"),
    [
        ("price", product("Emma", "£8.99", "Dune")),
        ("price", product("Dune Messiah", "£8.99", "Emma")),
        ("stock", product("Emma", "£8.99", "Dune")),
        ("price under a heading", product("Emma", "£8.99", between=BUY_NEW)),
        ("price under a heading", product("Ivanhoe", "£4.00", "Dune", between=BUY_NEW)),
    ],
)
def test_the_first_check_after_an_upgrade_may_meet_another_product(pick, after):
    (answer,) = follow(Page(after), [STORED[pick]])
    assert isinstance(answer, Missing)
    assert answer.reason.startswith("the page is now about ")


@pytest.mark.parametrize(
    ("pick", "pages", "texts"),
    [
        (
            "price",
            [product("Dune – Sale!", "£9.99"), product("Emma", "£8.99"), product("Dune", "£7.00")],
            ["£9.99", None, "£7.00"],
        ),
        ("price", [product("Dune", "<del>£19.99</del></p><p><ins>£9.99</ins>")], ["£9.99"]),
        ("price under a heading", [product("Dune", "£9.99", between=BUY_NEW)], ["£9.99"]),
        (
            "card",
            [card("Urn", "€30") + card("Mug", "€5"), card("Mug", "€5") + card("Kettle", "€31")],
            [None, "€31"],
        ),
        (
            "cell",
            [rates("Pound 85 87", "Franc 108 110"), rates("Dollar 109 111", "Pound 85 87")],
            [None, "111"],
        ),
        ("struck", [offer("€52.00", "€29.00")], ["€52.00"]),
        ("tile", [dashboard("Mayor resigns", 7), dashboard("Snow is coming", 9)], ["7", "9"]),
    ],
)
def test_it_follows_its_own_value_and_no_other(pick, pages, texts):
    assert found_in_turn([STORED[pick]], *pages) == texts


def test_another_column_in_its_place_is_not_shown():
    after = rates("Pound 87 85", "Dollar 111 109", head="Sell Buy")
    assert found_in_turn([STORED["cell"]], after) in (["111"], [None])
