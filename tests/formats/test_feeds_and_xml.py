import pytest

from pagequilt.engine.clipping import clip_whole_page
from pagequilt.errors import InputError
from tests.formats.documents import (
    atom,
    best_offer,
    change_at,
    content_at,
    followed,
    json_feed,
    page_of,
    rdf,
    rss,
    value_at,
)

FERRY = ("1", "Ferry late", "<p>By <b>ten</b> minutes</p><p>Sorry</p>")
FAIR = ("2", "Fish & chips fair", "On the quay")
FEEDS = pytest.mark.parametrize("feed", [rss, atom, rdf, json_feed])
XML = "text/xml"


@FEEDS
@pytest.mark.parametrize("content_type", ["text/plain", "text/html", "application/octet-stream"])
def test_the_best_offer_of_a_feed_is_its_entries(feed, content_type):
    first, second = best_offer(feed(FERRY, FAIR), content_type).items

    assert (first.title, first.link) == ("Ferry late", "https://example.org/1")
    assert first.cells[-1] == "By ten minutes Sorry"
    assert second.title == "Fish & chips fair"


@FEEDS
def test_an_entry_is_known_by_its_guid(feed):
    def summary(old, new):
        return change_at(feed(*old), feed(*new), "/items", "").summary

    assert summary([], [FERRY]) == summary([FERRY], [FAIR, FERRY]) == "1 item added"
    assert summary([FERRY, FAIR], [("1", "All is well", "Now"), FAIR]) == "1 item changed"
    assert summary([FERRY, FAIR], [("3", *FERRY[1:]), FAIR]) == "1 item added, 1 removed"
    assert followed(feed(FERRY), feed(FAIR, FERRY), "/items/0/title", "") == "Ferry late"
    assert followed(feed(FERRY), feed(FAIR), "/items/0", "") is None


def test_entries_without_a_guid_may_share_a_link():
    def feed(*titles):
        items = (f"<item><title>{each}</title><link>http://a.org/</link></item>" for each in titles)
        return f"<rss><channel>{''.join(items)}</channel></rss>"

    change = change_at(feed("Gale", "Fog"), feed("Calm", "Gale", "Fog"), "/items", XML)

    assert ([item.title for item in change.added], change.changed) == (["Calm"], [])


@FEEDS
def test_nothing_of_a_summarys_markup_reaches_the_page(feed):
    hostile = '</p></li><td data-pq-value>x<script>run()</script><img src=x onerror="run()">y'
    body = feed(("1", "<i onclick=run()>", hostile), FAIR)

    assert "run()" not in content_at(body, "/items/0/summary", "").text
    assert [len(page_of(body, "").dom.css(each)) for each in ("li", "script, img, td, i")] == [2, 0]


def test_a_script_is_no_link():
    body = rss(FERRY).replace("https://example.org/1", "javascript:run()")

    assert "javascript" not in clip_whole_page(page_of(body, XML)).html


def test_the_usual_slips_of_a_feed_are_forgiven():
    body = rss(("1", "TITLE", "")).replace("TITLE", "Café&nbsp;R&D\x0b <![CDATA[& more]]>")
    sent = "\n" + body.replace("?>", ' encoding="windows-1252"?>')

    assert best_offer(sent.encode("cp1252"), XML).items[0].title == "Café R&D & more"


def rates(*pairs):
    cubes = "".join(f'<Cube currency="{code}" rate="{rate}"/>' for code, rate in pairs)
    return f'<Rates xmlns="urn:a"><sender>A bank</sender><Day>{cubes}</Day></Rates>'


def test_other_xml_is_followed_like_json():
    old, pointer = rates(("USD", "1.085"), ("GBP", "0.85")), "/Day/0/Cube/0/@rate"

    assert best_offer(old, XML).text == "@currency\t@rate\nUSD\t1.085\nGBP\t0.85"
    assert value_at(old, pointer, XML).number == 1.085
    assert followed(old, rates(("GBP", "0.85"), ("USD", "1.1")), pointer, XML) == "1.1"
    assert followed(old, rates(("GBP", "0.85")), pointer, XML) is None


def test_an_external_entity_is_refused_and_never_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hush")
    body = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>&e;</a>'

    with pytest.raises(InputError, match="external entity"):
        page_of(body, XML)
    assert best_offer('<!DOCTYPE a [<!ENTITY e "own">]><a>&e;</a>', XML).text == "own"


def test_a_feed_that_is_cut_short_is_not_read_in_part():
    with pytest.raises(InputError, match=r"broken at line 1, column \d+: it is cut short"):
        page_of(rss(FERRY, FAIR).removesuffix("</channel></rss>"), XML)
