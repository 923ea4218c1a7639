import gzip
import json
from email.message import EmailMessage

import pytest

from tests.support.site import document

TOP = "<section id=top><h2>Top</h2><p>Snow is due in the hills tonight</p></section>"
SPORT = "<section id=sport><h2>Sport</h2><p>The cup final ends in a draw</p></section>"
RUSSIAN = "<section><h2>Новости</h2>\n<p>Снег</p></section>\n<section><h2>Спорт</h2>Кубок</section>"


@pytest.fixture
def pagequilt(pagequilt, tmp_path):
    """The command's folder also holds front.html."""
    (tmp_path / "front.html").write_text(document(TOP + SPORT))
    return pagequilt


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def titles(result):
    return [[each["title"] for each in line["components"]] for line in lines(result)]


def test_segment_prints_a_line_of_json_for_each_page(pagequilt):
    result = pagequilt("segment", "--json", "front.html", "b.html", files={"b.html": "Loading…"})
    front, shell = lines(result)

    assert (result.returncode, result.stderr) == (0, "")
    assert front["page"] == "front.html"
    assert [(c["selector"], c["title"]) for c in front["components"]] == [
        ("#top", "Top"),
        ("#sport", "Sport"),
    ]
    assert shell["obstacle"]["code"] == "empty_shell"


def test_plain_output_keeps_a_pages_escape_codes_off_the_terminal(pagequilt):
    result = pagequilt("segment", "a.html", files={"a.html": TOP.replace("Top", "Top\x1bc")})

    assert result.stdout == "a.html\n  1. Topc  (static)\n     #top\n"


def test_track_follows_each_block_or_says_that_it_is_missing(pagequilt):
    later = {
        "swapped.html": document(f"<div>Sale!</div>{SPORT}{TOP}"),
        "deleted.html": document(SPORT),
        "wall.html": "<title>Just a moment...</title>",
    }
    arguments = ["track", "--train=front.html", "--select=#top", "--select=#sport", *later]

    result = pagequilt(*arguments, "--json", files=later)

    assert [[match["selector"] for match in line["matches"]] for line in lines(result)] == [
        ["#top", "#sport"],
        [None, "#sport"],
        [None, None],
    ]
    assert lines(result)[2]["obstacle"]["code"] == "bot_check"
    assert "deleted.html\n  #top: missing (" in pagequilt(*arguments).stdout


def test_track_follows_a_thing_or_a_place(pagequilt):
    def league(*teams):
        return "<table><tr><th>Team<th>Points" + "".join(f"<tr><td>{t}<td>{n}" for t, n in teams)

    files = {
        "a.html": league(("Rovers", 25), ("United", 22)),
        "b.html": league(("United", 28), ("Rovers", 26)),
    }

    def followed(*options):
        select = "--select=tr:nth-child(2) > td:last-child"
        result = pagequilt(
            "track", "--json", "--train=a.html", select, *options, "b.html", files=files
        )
        (match,) = lines(result)[0]["matches"]
        return match["text"], match["follows"], match["description"]

    assert followed() == ("26", "thing", "“Points” of Rovers")
    assert followed("--follows=place") == ("28", "place", "“Points” in the first row")


def test_both_commands_offer_the_classic_method(pagequilt):
    files = {"t.html": "<table id=t><tr><td>7</table>"}
    select = "--select=#t > tbody > tr > td"

    segmented = pagequilt("segment", "--json", "--method=classic", "t.html", files=files)
    tracked = pagequilt("track", "--json", "--method=classic", "--train=t.html", select, "t.html")

    assert titles(segmented) == [["Whole page"]]
    assert lines(tracked)[0]["matches"][0]["text"] == "7"


def test_a_page_reads_the_same_however_it_was_saved(pagequilt):
    archive = EmailMessage()
    archive.add_related(RUSSIAN, subtype="html", cte="quoted-printable")
    files = {
        "bom.html": RUSSIAN.encode("utf-8-sig"),
        "utf16.htm": RUSSIAN.replace("\n", "\r\n").encode("utf-16"),
        "legacy.html": f"<meta charset=windows-1251>{RUSSIAN}".encode("cp1251"),
        "my page.txt": RUSSIAN,
        "example.com": RUSSIAN,
        "whole.mhtml": archive.as_bytes(),
    }

    result = pagequilt("segment", "--json", *files, files=files)

    assert titles(result) == [["Новости", "Спорт"]] * len(files)


def test_a_page_that_cannot_be_read_fails_alone_and_names_the_cause(pagequilt):
    files = {
        "report.html": b"%PDF-1.7\n",
        "data.json": '{"html": "<p>',
        "page.html.gz": gzip.compress(b"<p>"),
        "download": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "huge.html": "<p>" + "a" * 20 * 2**20,
    }
    names = [*files, ".", "nowhere.html", "saved/nowhere.html"]
    causes = ["PDF", "JSON", "gzip", "binary", "20 MB", "folder", "no such file", "no such file"]

    result = pagequilt("segment", "--json", *names, "front.html", files=files)

    assert result.returncode == 1
    for name, cause, message in zip(names, causes, result.stderr.splitlines(), strict=True):
        assert message.startswith(f"pagequilt: {name}: ")
        assert cause in message
    assert titles(result) == [[]] * len(names) + [["Top", "Sport"]]


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("<div>" * 200_000, {"PAGEQUILT_PARSE_SECONDS": "1"}),
        (
            "<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>a" * 2000,
            {"PAGEQUILT_PARSE_MEMORY_MB": "400"},
        ),
    ],
    ids=["deadline", "memory"],
)
def test_tracking_goes_on_after_a_page_past_the_limits(pagequilt, html, limit):
    arguments = ["--json", "--train=front.html", "--select=#top", "costly.html", "front.html"]

    result = pagequilt("track", *arguments, files={"costly.html": html}, **limit)

    assert next(iter(limit)) in result.stderr
    assert [line["matches"][0]["selector"] for line in lines(result)] == [None, "#top"]


@pytest.mark.parametrize(
    ("selector", "cause"),
    [("#none", "matches nothing"), ("section", "matches 2 elements"), ("a[", "not a valid")],
)
def test_a_selector_must_name_one_element(pagequilt, selector, cause):
    result = pagequilt("track", "--train=front.html", f"--select={selector}", "front.html")

    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_url_is_fetched_as_typed_and_read_as_a_browser_would(pagequilt, site):
    site.publish(
        b"<h2>\x93Deals\x94 in \x80</h2><p>Two for one</p>",
        "/news",
        content_type="text/html; charset=iso-8859-1",
    )

    result = pagequilt("segment", "--json", "--render=never", f" 127.0.0.1:{site.port}/news ")

    assert titles(result) == [["“Deals” in €"]]


def test_a_url_that_fails_does_so_alone(pagequilt, site):
    urls = [site.origin + "/gone", site.publish(b"%PDF-", "/a", content_type=None), "ftp://a/"]

    result = pagequilt("segment", "--json", "--render=never", *urls, site.publish(TOP))

    for cause, line in zip(["404", "PDF", "http and https"], lines(result), strict=False):
        assert cause in line["error"]
    assert titles(result) == [[], [], [], ["Top"]]


def test_a_url_passes_the_address_guard(pagequilt, site):
    site.publish(TOP)

    result = pagequilt("segment", "--render=never", site.url, PAGEQUILT_ALLOW_NETWORKS="")

    assert "PAGEQUILT_ALLOW_NETWORKS" in result.stderr
    assert (result.returncode, site.requests) == (1, [])


def test_a_run_on_files_imports_no_client_and_no_settings(pagequilt):
    imported = pagequilt("segment", "front.html", PYTHONPROFILEIMPORTTIME="1").stderr

    assert "selectolax" in imported
    assert not [name for name in ("httpx", "aiohttp", "pydantic", "numpy") if name in imported]


def test_the_text_of_a_match_has_no_hidden_words(pagequilt):
    page = document("<p id=stock><b hidden>Sold out</b> <b>In stock</b></p>")
    arguments = ("--json", "--train", "a.html", "--select", "#stock", "a.html")

    (line,) = lines(pagequilt("track", *arguments, files={"a.html": page}))

    assert line["matches"][0]["text"] == "In stock"
