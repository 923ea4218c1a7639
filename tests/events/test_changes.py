from datetime import timedelta

import pytest
from babel.dates import format_timedelta
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.content import compare, difference
from pagequilt.engine.content.aligning import align
from pagequilt.engine.content.diffing import words_marked
from tests.events.blocks import change, content, diff, listing, table, titles

LOCALES = (
    "ar bg bn ca cs da de el en es fa fi fr he hi hu id "
    "it ja ko ms nb nl pl pt ro ru sk sv th tr uk vi zh zh_Hant"
)


def link(url):
    return f"<a href='{url}'>Read</a>"


def picture(url):
    return f"<img src='{url}'>"


def time(moment, text):
    return f"Storm <time datetime='{moment}'>{text}</time>"


def icon(path, id="a"):
    return f"Build <svg><path id={id} d='{path}' fill='url(#{id})'/></svg>"


NOISE = [
    ("Storm <i>1 hour ago</i>", "Storm <i>2 hours ago</i>"),
    ("<b>Storm</b><i>just now</i>", "<b>Storm</b><i>about an hour ago</i>"),
    ("<b>Top 10</b><i><b>5</b> mins ago</i>", "<b>Top 10</b><i>1h 20m ago</i>"),
    ("Storm, 23 hours ago", "Storm, yesterday"),
    ("Storm, 5 weeks ago", "Storm, a month ago"),
    ("Updated 5 minutes ago", "Updated 1 minute ago"),
    ("Sturm vor einer Stunde", "Sturm vor 2 Std."),
    ("Orage il y a quelques secondes", "Orage il y a une heure"),
    ("Буря час назад", "Буря 5 часов назад"),
    ("暴风雨 刚刚", "暴风雨 3分钟前"),
    (time("2026-03-01T10:00Z", "yesterday"), time("2026-03-01T10:00Z", "Sunday")),
    (time("2026-03-01T10:00Z", "5m"), time("2026-03-01T10:00Z", "2h")),
    (time("2026-03-01T10:00Z", "yesterday"), time("2026-03-01T10:00Z", "1 March")),
    (time("2026-03-01T10:00Z", "in 2 days"), time("2026-03-01T10:00Z", "in 1 day")),
    (time("2026-03-01T10:00:01Z", "1 hour ago"), time("2026-03-01T10:00:07Z", "2 hours ago")),
    ("<p class=a>Rain <b>later</b></p>", "<section id=x><h3>Rain</h3><p>later</p></section>"),
    ("<span>Price</span><span>9</span>", "<div>Price</div>\n<div>9</div>"),
    ("<b>i</b><b>Phone</b>", "iPhone"),
    ("<b>Price</b>: 1<i>2</i>", "Price : 12"),
    (table(["Gold", "12"]), "<ul><li>Gold 12</li></ul>"),
    (
        "<a href=/a><img src=a.png>Storm</a>",
        "<a href=/a><img src=a.png></a><p><a href=/a>Storm</a>",
    ),
    (link("/a?id=1&utm_source=x&fbclid=1"), link("https://site.test/a?utm_source=y&id=1")),
    (link("/a;jsessionid=A1?b=1&c=2"), link("/a;jsessionid=B2?c=2&b=1#xtor=RSS-1")),
    (link("/a?sid=9f8e7d&csrf_token=a&token=x1"), link("/a?sid=1a2b3c&csrf_token=b&token=y2")),
    (link("/cdn-cgi/l/email-protection#016041"), link("/cdn-cgi/l/email-protection#026342")),
    (picture("a.png?t=1767225600&w=300"), picture("a.png?t=1767225900&w=600")),
    (picture("a?X-Amz-Signature=1&Expires=1767225600"), picture("a?X-Amz-Signature=2")),
    ("Hi<img width=1 height=1 src=/p/1>", "Hi<img width=1 height=1 src=/p/2>"),
    ("Hi<input type=hidden value=1><script>1</script>", "Hi<input type=hidden value=2>"),
    ("Page generated in 0.031 s. Ray ID: 8a1f2c3d", "Page generated in 0.2 s. Ray ID: 77bb0e9f"),
    ("Queries took 1.2ms", "Queries took 14.07ms"),
    (
        "Page created in 0.05 seconds with 9 queries.",
        "Page created in 0.1 seconds with 12 queries.",
    ),
    (icon("M0 1", "r1"), icon("M0 1", "r2")),
    ("<b class=hide>Sold out</b> <b class=a>9</b>", "<b class=x1>Sold out</b> <b class=x2>9</b>"),
    ("<p class=hide>Storm 1 hour ago</p>", "<p class=hide>Storm 2 hours ago</p>"),
    ("Up <i title='Checked 1 minute ago'></i>", "Up <i title='Checked 5 minutes ago'></i>"),
    ("<span title='12:00'>Storm</span>", "<span title='12:05'>Storm</span>"),
    ("<del>9</del> 7", "<s>9</s> 7"),
]

CHANGES = [
    ("€1", "€2"),
    ("Delivery in 2 days", "Delivery in 9 days"),
    ("Delivery tomorrow", "Delivery today"),
    ("The build took 42 s", "The build took 97 s"),
    ("Slowest query took 2 s", "Slowest query took 40 s"),
    ("Wait: 5 min", "Wait: 15 min"),
    ("Il y a 2 jours de retard", "Il y a 9 jours de retard"),
    ("3日前までに予約", "5日前までに予約"),
    ("3月5日前付款", "3月9日前付款"),
    ("2025年前完成", "2030年前完成"),
    ("Last outage 30 days ago", "Last outage 2 minutes ago"),
    ("2–1, 5 minutes ago", "2–2, 6 minutes ago"),
    ("<b>1</b><i>2 hours ago</i>", "<b>2</b><i>2 hours ago</i>"),
    ("€1,5 hours ago", "€2,5 hours ago"),
    ("Gate closes 14:30", "Gate closes 14:45"),
    ("Open", "open"),
    ("-5", "5"),
    ("1.50", "150"),
    ("now here", "nowhere"),
    ("commit 8a1f2c3d", "commit 77bb0e9f"),
    (time("2026-03-01", "1 March"), time("2026-03-08", "8 March")),
    (time("2026-03-01", "in 2 days"), time("2026-03-08", "in 9 days")),
    (time("2026-03-01", "14:30"), time("2026-03-01", "16:00")),
    (time("2026-03-01", "1 March"), time("2026-03-01", "8 March")),
    (time("2026-03-01", "14:30"), time("2026-03-01", "Cancelled")),
    (time("2026-03-01T08:00Z", "3 hours ago"), time("2026-03-01T11:00Z", "1 minute ago")),
    (table(["1", "12"]), table(["11", "2"])),
    (table(["x", ""]), table(["", "x"])),
    (table(["New York", "City"]), table(["New", "York City"])),
    ("<span>1</span><span>12</span>", "<span>11</span><span>2</span>"),
    (picture("a.png"), picture("b.png")),
    (picture("chart?v=1"), picture("chart?v=2")),
    (picture("data:image/png;base64,AA"), picture("data:image/png;base64,BB")),
    ("<p style='background:url(a.png)'>x", "<p style='background:url(b.png)'>x"),
    (icon("M0 1"), icon("M5 5")),
    (link("/a"), link("/b")),
    (link("/story?sid=101"), link("/story?sid=102")),
    (link("/watch?v=abc&t=10"), link("/watch?v=abd&t=10")),
    (link("/job?ref=AB1234"), link("/job?ref=AB1235")),
    (link("/app#/item/1"), link("/app#/item/2")),
    ("<input type=checkbox> Done", "<input type=checkbox checked> Done"),
    ("API <i class=a title=Operational></i>", "API <i class=b title=Outage></i>"),
    ("<span role=img aria-label='4 stars'></span>", "<span role=img aria-label='2 stars'></span>"),
    (
        table(["API", "<i title=Up></i>"], ["Web", "<i title=Down></i>"]),
        table(["API", "<i title=Down></i>"], ["Web", "<i title=Up></i>"]),
    ),
    ("<button disabled>Buy</button>", "<button>Buy</button>"),
    ("<select><option>S<option disabled>M</select>", "<select><option>S<option>M</select>"),
    ("<li>Concert<li>Fair", "<li><del>Concert</del><li>Fair"),
]


@pytest.mark.parametrize(("old", "new"), NOISE)
def test_noise_is_no_change(old, new):
    assert change(old, new) is None


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_what_a_reader_cares_about_is_a_change_with_a_diff(old, new):
    assert change(old, new).diff


def test_hiding_the_whole_block_is_a_change():
    shown, hidden = (content(f"<p id=it {how}>Outage</p>", "#it") for how in ("", "hidden"))

    assert [line.text for line in compare(shown, hidden).diff] == ["hidden: Outage"]


@pytest.mark.parametrize("locale", LOCALES.split())
def test_ages_tick_silently_in_each_language_but_times_to_come_do_not(locale):
    def told(seconds, style="long"):
        length = timedelta(seconds=seconds)
        words = format_timedelta(length, "second", 1, True, style, locale)
        return f"<b>Storm</b> {words.partition(' (')[0]}"  # CLDR's Hebrew adds "(1)"

    units = (1, 60, 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400)
    ages = sorted(count * unit for unit in units for count in (1, 2, 3, 5, 11, 21))
    # CLDR's short Arabic has a future where a past should be.
    styles = ["long"] if locale == "ar" else ["long", "short"]
    alerts = [
        told(-age, style) for style in styles for age in ages if change(told(-1), told(-age, style))
    ]

    assert not alerts
    assert change(told(2 * 86400), told(5 * 86400))


def test_a_reorder_adds_nothing_and_a_new_item_is_the_only_one_added():
    reorder = change(listing(*"AB"), listing(*"BA"))
    addition = change(listing(*"BA"), listing(*"CBA"))

    assert (reorder.reordered, reorder.added, reorder.removed) == (True, [], [])
    assert (titles(addition.added), addition.reordered) == (["Story C"], False)
    assert addition.summary == "1 item added"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (table(["Gold", "12"], ["Tin", "3"]), table(["Gold", "13"], ["Tin", "3"])),
        ("<li>Gold: 12<li>Tin: 3", "<li>Gold: 13<li>Tin: 3"),
        ("<li>12 open<li>3 closed", "<li>13 open<li>3 closed"),
        (listing(*"AB"), listing(*"AB").replace("Story A", "A better headline")),
        (listing(*"AB"), listing(*"AB").replace("/story/A", "/moved")),
    ],
)
def test_an_edited_item_is_changed_and_not_new(old, new):
    assert change(old, new).summary == "1 item changed"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<li>Release 1<li>About", "<li>Release 2<li>About"),
        (table(["2026-01-01", "OK"]), table(["2026-01-02", "OK"])),
        ("<li>Jan: <a href=/1>Notes</a>", "<li>Feb: <a href=/2>Notes</a>"),
    ],
)
def test_a_look_alike_is_a_new_item(old, new):
    assert change(old, new).summary == "1 item added, 1 removed"


def test_a_lone_card_is_not_new_when_a_second_makes_it_a_list():
    first, second = (f"<div class=card><p>Flat {n}</p><p>{n} rooms</p></div>" for n in (1, 2))

    assert titles(change(first, second + first).added) == ["Flat 2"]


def test_ticking_neighbours_stay_out_of_a_real_change():
    def stories(age, *names):
        return listing(*names).replace("</a>", f"</a> {age} hours ago")

    found = change(stories(2, *"AB"), stories(3, *"CAB"))

    assert (found.summary, [line.text for line in found.diff]) == (
        "1 item added",
        ["Story C 3 hours ago"],
    )


def test_a_huge_change_is_cut_short_but_counted_and_known_whole():
    old = content(table(*([f"row {n}", n] for n in range(1000))))
    new = content(table(*([f"row {n}", "x" * 500] for n in range(500, 1500))))

    found = compare(old, new)

    assert found.truncated
    assert dict(found.counts) == {"added": 500, "removed": 500, "changed": 500}
    assert len(found.model_dump_json()) < 50_000
    assert len(difference(old, new).items.added) == 500


def test_a_long_line_is_cut_around_what_differs():
    found = change(*(f"{'word ' * 500}{middle} {'word ' * 500}" for middle in ("cat", "dog")))

    assert ["cat" in found.diff[0].text, "dog" in found.diff[1].text] == [True, True]


names = st.lists(st.sampled_from("ABCDEFGH"), unique=True)
lines = st.lists(st.sampled_from(["a", "b", "c 1", "c 2", "more"]))


@given(names, names)
def test_items_added_and_removed_are_the_difference_of_the_lists(old, new):
    found = change(listing(*old), listing(*new))

    if old == new:
        assert found is None
        return
    assert titles(found.added) == [f"Story {name}" for name in new if name not in old]
    assert titles(found.removed) == [f"Story {name}" for name in old if name not in new]
    assert found.reordered == ([n for n in old if n in new] != [n for n in new if n in old])


@given(lines, lines)
def test_a_diff_holds_both_versions(old, new):
    rows = list(diff(*(content("".join(f"<p>{line}" for line in side)) for side in (old, new))))

    assert [row.text for row in rows if row.op != "added"] == old
    assert [row.text for row in rows if row.op != "removed"] == new
    assert all("".join(text for text, _ in words_marked(row)) == row.text for row in rows)


@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 9)))
def test_aligned_places_are_equal_and_rise(old, new):
    pairs = align(old, new)

    assert all(old[here] == new[there] for here, there in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


SCRAPS = (
    "<table> <tr> <td> <th> </td> </tr> </table> <li> <ul> </ul> <br> <h2> </h2> <dt> <dd> <p> "
    "<a\thref=/x> </a> <img\tsrc=i> <div\tclass=c> </div> <time\tdatetime=1> </time> <pre> "
    "<svg> <x-y> 1 word \u200b &nbsp; 2\tdays\tago"
)
soup = st.lists(st.sampled_from(SCRAPS.split(" ")), max_size=25).map("".join)


@given(soup, soup)
def test_any_markup_is_read_and_other_words_are_never_missed(old, new):
    before, after = content(old), content(new)

    assert all(0 <= item.start < item.end <= len(after.lines) for item in after.items)
    if before.text.count("word") != after.text.count("word"):
        assert compare(before, after).diff
