import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pagequilt.engine.content import Content, compare, next_version
from pagequilt.engine.content.item_ids import MOST_DEPARTED, departed
from tests.events.blocks import change, content, listing, notices, table, titles

TIMETABLE = (
    "<table><tr><th>Day<th>Time<th>Fare"
    "<tr><td rowspan=2>Monday<td>09:00<td>£3<tr><td>17:00<td>£4"
    "<tr><td rowspan=2>Tuesday<td>09:00<td>£3<tr><td>17:00<td>£4</table>"
)


def changes(*versions):
    stored, found = content(versions[0]), []
    for html in versions[1:]:
        stored, told = next_version(stored, content(html))
        stored = msgspec.json.decode(msgspec.json.encode(stored), type=Content)
        found.append(told)
    return found


def bullets(*texts):
    return "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"


def cells(html):
    return [item.cells for item in content(html).items]


@given(st.lists(st.lists(st.sampled_from("ABCDEF"), unique=True, min_size=2), min_size=2))
def test_an_item_is_new_only_the_first_time_that_it_comes(lists):
    for markup in (listing, lambda *names: bullets(*(f"Room {name}" for name in names))):
        seen = set(lists[0])
        for names, told in zip(lists[1:], changes(*(markup(*n) for n in lists)), strict=True):
            new = [item.title[-1] for item in told.added if not item.returned] if told else []
            assert new == [name for name in names if name not in seen]
            seen.update(names)


@pytest.mark.parametrize(
    ("gone", "back", "has_returned"),
    [
        ("<a href=/p/7>Kettle</a> £30", "<a href=/p/7?utm_source=x>Steel kettle</a> £25", True),
        ("<a href=/p/7>Storm</a> 1 hour ago", "<a href=/p/7>Storm</a> 3 hours ago", True),
        ("<p>Gold<p>12", "<p>Gold<p>13", True),
        ("<p>London<p>Cook", "<p>London<p>Driver", False),
        ("<p>1041<p>Shipped", "<p>1050<p>Shipped", False),
        ("<p>Acme<p>INV-1041", "<p>Acme<p>INV-1050", False),
        ("<a href=/live>Storm</a>", "<a href=/live>Election</a>", False),
        ("03:59 <a href=/wiki/Tides>Tides</a>", "04:10 <a href=/wiki/Tides>Tides</a>", False),
        ("2 May: <a href=/n/all>Closed</a>", "9 May: <a href=/n/all>Closed</a>", False),
        ("Service restored, 2 days ago", "Service restored, just now", False),
    ],
)
def test_what_comes_later_is_told_from_what_left(gone, back, has_returned):
    *_, told = changes(bullets("A", "B", gone), bullets("A", "B"), bullets(back, "A", "B"))

    assert [item.returned for item in told.added] == [has_returned]
    assert told.summary == ("1 item returned" if has_returned else "1 item added")


def test_the_memory_keeps_the_latest_to_leave():
    stored = content(listing(*range(400)))
    for start in (400, 800):
        stored, _ = next_version(stored, content(listing(*range(start, start + 400))))

    assert len(departed(stored)) == MOST_DEPARTED
    assert [item.returned for item in compare(stored, content(listing(399, 799))).added] == [
        *(False, True)
    ]


def test_items_that_share_a_link_are_each_their_own():
    told = change(notices(9, 2), notices(16, 9))
    prices = "<li>Gold: {} <a href=/p>more</a><li>Tin: 3 <a href=/p>more</a>"

    assert (told.summary, told.added[0].cells[0][:8]) == ("1 item added, 1 removed", "16 March")
    assert change(prices.format(12), prices.format(13)).summary == "1 item changed"


@pytest.mark.parametrize(
    ("old", "new", "is_corrected"),
    [
        ("Mondy", "Monday", True),
        ("Closed on teh 4th for repiars", "Closed on the 4th for repairs", True),
        ("cafe open", "Café open!", True),
        ("Road closed at the mill bridge", "Road closed at the old mill bridge", True),
        ("<p>Telengana<p>12", "<p>Telangana<p>15", True),
        ("Monday", "Sunday", False),
        ("Iran", "Iraq", False),
        ("Room A", "Room B", False),
        ("Version 1.2 is out", "Version 1.3 is out", False),
        ("9 March: pool closed", "16 March: pool closed", False),
        ("明天北京下雨", "明天南京下雨", False),
    ],
)
def test_a_corrected_slip_is_a_change_and_another_word_is_a_new_item(old, new, is_corrected):
    told = change(bullets("First", old, "Last"), bullets("First", new, "Last"))

    assert told.summary == ("1 item changed" if is_corrected else "1 item added, 1 removed")


def test_a_like_name_in_another_place_is_a_new_item():
    assert titles(change(bullets("Jones", "Smith"), bullets("Smyth", "Jones")).added) == ["Smyth"]


def test_each_row_has_the_cells_that_span_into_it():
    read = content(TIMETABLE)

    assert read.columns == ("Day", "Time", "Fare")
    assert [item.cells[:2] for item in read.items] == [
        (day, hour) for day in ("Monday", "Tuesday") for hour in ("09:00", "17:00")
    ]
    assert read.text.splitlines()[2] == "Monday\t17:00\t£4"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>a<td rowspan=2>b<td>c<tr><td>d<td>e", ["abc", "dbe"]),
        ("<tr><td>a<td>b<td rowspan=9>c<tr><td>d", ["abc", "d c"]),
        ("<tr><td colspan=2>a<td>b<tr><td>c<td colspan=99>d", ["a b", "cd"]),
        ("<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c", ["a b", "a c"]),
        ("<tr><td rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d<td>e", ["ab", "ac", "de"]),
        ("<tr><td rowspan=2>a<td>b<tr><tr><td>c<td>d", ["ab", "cd"]),
        ("<tr><td rowspan=x>a<td colspan=-1>b<tr><td>c<td>d", ["ab", "cd"]),
    ],
)
def test_cells_stand_under_their_columns(rows, expected):
    assert ["".join(cell or " " for cell in row) for row in cells(f"<table>{rows}")] == expected


def test_header_rows_name_the_columns_together():
    head = (
        "<tr><th colspan=3>Ferries<tr><th rowspan=2>Day<th colspan=2>Fare<tr><th>Adult<th>Child"
        "<tr><td>Monday<td>4<td>2"
    )

    assert content(f"<table>{head}").columns == ("Day", "Fare Adult", "Fare Child")


def test_rows_under_a_span_keep_their_identity():
    dearer = change(TIMETABLE, "£5".join(TIMETABLE.rsplit("£4", 1)))
    fewer = change(TIMETABLE, TIMETABLE.replace(" rowspan=2>Monday<td>09:00<td>£3<tr", ">Monday<x"))
    later = change(TIMETABLE, TIMETABLE.replace("Monday", "Friday"))

    assert [each.after.cells for each in dearer.changed] == [["Tuesday", "17:00", "£5"]]
    assert dearer.summary == "1 item changed"
    assert (fewer.summary, fewer.removed[0].cells) == ("1 item removed", ["Monday", "09:00", "£3"])
    assert later.summary == "2 items added, 2 removed"


def test_rows_that_were_stored_without_their_spans_are_the_same_rows():
    now = content(TIMETABLE)
    stored = replace(
        now,
        lines=tuple(replace(line, whole=None) for line in now.lines),
        items=tuple(
            replace(item, cells=tuple(now.lines[item.start].text.split("\t"))) for item in now.items
        ),
    )
    longer = content(TIMETABLE.replace("</table>", "<tr><td>Friday<td>12:00<td>£2"))

    assert compare(stored, now) is None
    assert compare(stored, longer).summary == "1 item added"


@pytest.mark.parametrize(
    "row",
    [
        "<td><input type=checkbox checked><td>{}<td>3",
        "<td><label><input type=checkbox checked> {}</label><td>3",
        "<td>★<td>2.<td>{}",
        "<td><a href='/?title={0}' title={0}>03:59</a> (cur | prev) +12 (a summary)",
        "<td>N 03:59<td><a href='/{0}'>{0}</a> +12 <a href=/u>Ann</a>",
        "<td><a href=/d>diff</a> <a class=row-title href='/{0}'>{0}</a> "
        "<a href=/u>Somebody with a long name</a>",
    ],
)
def test_a_row_is_titled_by_its_name(row):
    rows = "".join(f"<tr>{row.format(name)}" for name in ("Tides", "Ferries"))

    assert titles(content(f"<table>{rows}").items) == ["Tides", "Ferries"]


@pytest.mark.parametrize(
    "furniture",
    [
        "<ul class=pager><li>Page 1 of 2<li><a href=?p=2>onward</a></ul>",
        bullets("Page 1 of 2", "<a href=?p=2>next</a>"),
        bullets("1", "<a href=?p=2>2</a>", "…", "<a href=?p=9>9</a>", "<a href=?p=2>»</a>"),
        "<nav>" + bullets("<a href=/a>All</a>", "<a href=/b>Mine</a>") + "</nav>",
        "<div class=list-legend><dl><dt>N<dd>A new page<dt>m<dd>A minor edit</dl></div>",
        "<div><b>Key:</b><dl><dt>N<dd>A new page<dt>m<dd>A minor edit</dl></div>",
        "<select><option>Newest first<option>Cheapest first</select>",
    ],
)
def test_pagers_legends_and_controls_are_items_only_when_picked_alone(furniture):
    around = f"{furniture}<div class=with-pagination>{listing(*'AB')}{furniture}</div>"

    assert titles(content(around).items) == ["Story A", "Story B"]
    assert len(content(furniture).items) >= 2


def test_numbers_and_sizes_may_be_what_is_listed():
    sizes = "<select><option>Small<option>Medium<option>Large</select>" + bullets("Wool", "Red")

    assert titles(content(bullets(7, 12, 31, "Bonus 4")).items) == ["7", "12", "31", "Bonus 4"]
    assert "Medium" in titles(content(sizes).items)
    assert cells(table(["Key", "Value"], ["a", "1"]))[0] == ("Key", "Value")
