import asyncio

import pytest

from pagequilt.engine.content import compare, read_content
from pagequilt.engine.following import Found, follow, train
from pagequilt.engine.formats import pdf_lines
from pagequilt.engine.segmentation import segment
from pagequilt.errors import InputError
from tests.formats.documents import best_offer, page_of
from tests.support.printing import printed

PDF = "application/pdf"
PROSE = "Boats that stay the night pay at the office before they leave in the morning. " * 4
FEES = [("Tern", "A1", "£12.00"), ("Little Gull", "", "£15.00"), ("Auk", "C3", "£15.00")]
COLUMNS = "".join(f"<p>Part {number}. {PROSE}" for number in range(4))
LONG = [(f"Boat {number}", f"D{number}", "£9.00") for number in range(120)]
# Only the trailer matters: its empty password does not fit.
LOCKED = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\n"
    b"3 0 obj<</Filter/Standard/V 1/R 2/P -4/O<" + b"1" * 64 + b">/U<" + b"2" * 64 + b">>>endobj\n"
    b"trailer<</Root 1 0 R/Encrypt 3 0 R/ID[<01><01>]>>\n%%EOF"
)


def notice(fees):
    rows = "".join(f"<tr><td>{'<td>'.join(each)}" for each in fees)
    return (
        f"<title>Notice</title><h2>Rules</h2><p>{PROSE}<p>Καλημέρα &lt;b&gt;."
        f"<h2>Fees</h2><table><thead><tr><th>Boat<th>Berth<th>Fee</thead>{rows}</table>"
    )


@pytest.fixture(scope="module")
def files():
    documents = {
        "first": notice(FEES),
        "reordered": notice([FEES[2], FEES[0], ("Little Gull", "", "£18.00")]),
        "removed": notice([FEES[0], FEES[2]]),
        "columns": f"<h2 style='opacity: .9'>Top</h2><div style='columns: 2'>{COLUMNS}</div>",
        "long": notice(LONG),
        "longer": notice([FEES[0], *LONG]),
    }
    return dict(zip(documents, asyncio.run(printed(*documents.values())), strict=True))


def test_a_pdf_has_sections_paragraphs_and_tables(files):
    page = page_of(files["first"], "application/octet-stream")
    table = read_content(page, page.select("table"))

    assert [block.title for block in segment(page)][:3] == ["Notice", "Rules", "Fees"]
    assert [each.text() for each in page.select_all("p")][:2] == [PROSE.strip(), "Καλημέρα <b>."]
    assert table.columns == ("Boat", "Berth", "Fee")
    assert [item.cells for item in table.items] == FEES


def test_lines_are_read_in_a_readers_order_whatever_was_drawn_first(files):
    expected = "Top " + COLUMNS.replace("<p>", "")

    assert " ".join(best_offer(files["columns"], PDF).text.split()).startswith(expected)


def test_a_cell_stays_with_its_row(files):
    signatures = train([page_of(files["first"], PDF)], ["tbody tr:nth-child(2) td:nth-child(3)"])

    (moved,), (gone,) = (
        follow(page_of(files[n], PDF), signatures) for n in ("reordered", "removed")
    )

    assert moved.node.text() == "£18.00"
    assert not isinstance(gone, Found)


def test_rows_that_move_to_the_next_page_have_not_changed(files):
    change = compare(best_offer(files["long"], PDF), best_offer(files["longer"], PDF))

    assert (change.summary, len(change.diff)) == ("1 item added", 1)


def test_what_cannot_be_read_says_why(files, monkeypatch, tmp_path):
    from PIL import Image

    Image.new("RGB", (60, 80), "white").save(scan := tmp_path / "scan.pdf")
    monkeypatch.setattr(pdf_lines, "MOST_PAGES", 2)
    causes = {
        "no text layer": scan.read_bytes(),
        "locked with a password": LOCKED,
        "damaged or cut short": files["first"][:3000],
        "the limit is 2": files["long"],
    }
    for cause, body in causes.items():
        with pytest.raises(InputError, match=cause):
            page_of(body, PDF)
