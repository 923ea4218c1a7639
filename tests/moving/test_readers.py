import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.html.page import Page
from pagequilt.engine.html.step_selectors import matches_of
from pagequilt.errors import InputError
from pagequilt_composer.imports import readers
from pagequilt_composer.imports.readers import backups
from pagequilt_composer.imports.readers.changedetection_settings import SavedWatch
from tests.moving.files import old_store, saved, with_steps, zipped

URL = "https://shop.example/lantern"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("moving") / "file"

    def read(tool, content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return readers.read_file(tool, path).watches

    return read


def left(watch):
    return " | ".join(each.what for each in watch.left)


def test_a_backup_of_changedetection(read):
    watches = {each.title: each for each in read("changedetection", saved("changedetection.zip"))}

    assert len(watches) == 11
    assert (watches["Cod"].draft.max_interval, watches["Whole"].draft.max_interval) == (1200, 10800)
    members = watches["Members"].draft
    assert (members.headers, members.cookies) == ({"X-Key": "hush"}, "sid=hush")
    assert (watches["Headlines"].tags, left(watches["Headlines"])) == (["Town"], "Extracting text")
    limit, stock = watches["Lantern"].triggers
    assert (limit.conditions.threshold.value, stock.conditions.back_in_stock) == (100, True)
    assert "POST" in watches["Search"].refusal
    steps = watches["Steps"]
    assert (steps.draft.sign_in.username, steps.draft.sign_in.password) == ("ada", "hush-hush")
    assert ([step.label for step in steps.draft.steps], left(steps)) == (
        ["Tides"],
        "The step “Execute JS”",
    )


CONTROLS = """<input name=q><input name=q id=second><script>"Show more"</script>
    <div><a id=all>Add all</a></div><div><a id=add class=b>Add</a></div>
    <p><button id=more>Show <b>more</b></button> <a id=ann>Ann's\n"new"&nbsp;list</a>
    <input id=go type=submit value="Look it up"><input type=checkbox id=on checked>"""
CLICK, BY_TEXT = "Click element", "Click element containing text"


@pytest.mark.parametrize(
    ("step", "id"),
    [
        ((CLICK, 'INPUT[name="q"] >> nth=1', ""), "second"),
        ((CLICK, "/html/body/div[2]/a", ""), "add"),
        ((CLICK, "//a[text()='Add']", ""), "add"),
        ((CLICK, "xpath=(//a[contains(., 'Add')])[2]", ""), "add"),
        ((CLICK, "css=div >> .b:visible", ""), "add"),
        ((CLICK, 'button:has-text("MORE")', ""), "more"),
        ((CLICK, "text='Add'", ""), "add"),
        ((CLICK, "text=add", ""), "all"),
        ((CLICK, "p >> text=ann's", ""), "ann"),
        ((CLICK, "div >> .b >> text=Add >> visible=true", ""), "add"),
        ((BY_TEXT, "", "show more"), "more"),
        ((BY_TEXT, "", 'Ann\'s "new" list'), "ann"),
        ((BY_TEXT, "", "look it"), "go"),
        (("Uncheck checkbox", "//p/input[last()]", ""), "on"),
        (("Check checkbox", "//p/input[last()]", ""), None),
        (("Execute JS", "", "document.querySelector('div .b').click();"), "add"),
        (("Execute JS", "", 'document.getElementById("go")?.click()'), "go"),
    ],
)
def test_a_step_means_the_element_that_it_meant_there(read, step, id):
    (watch,) = read("changedetection", old_store(with_steps(URL, step)))
    (step,) = watch.draft.steps
    found = matches_of(Page(CONTROLS, URL), step.selector)[step.nth - 1 :]
    assert (found[0].id if found else None, left(watch)) == (id, "")


def test_steps_that_scroll_or_remove_stop_no_later_one(read):
    scroll = ("Execute JS", "", "window.scrollTo(0, document.body.scrollHeight);")
    steps = [scroll, ("Remove elements", ".ad", ""), (CLICK, "a", ""), ("Click X,Y", "", "1,2")]
    (watch,) = read("changedetection", old_store(with_steps(URL, *steps)))
    assert ([each.expression for each in watch.ignore], len(watch.draft.steps)) == ([".ad"], 1)
    assert left(watch) == "The step “Click X,Y”"


def test_a_sign_in_says_what_it_lacks(read):
    fills = [("Enter text in field", name, "x") for name in ("#firm", "#user", "#password")]
    (watch,) = read("changedetection", old_store(with_steps(URL, (CLICK, "#enter", ""), *fills)))
    assert left(watch) == "Other fields of the sign-in form | The page that signing in leads to"


def test_what_older_versions_wrote(read):
    old = {"url": URL, "css_filter": "#price", "tag": "Shops, Gifts", "minutes_between_check": 30}
    settings = {
        "headers": {"User-Agent": "Mozilla/5.0", "Accept-Encoding": "gzip"},
        "requests": {"minutes_between_check": 180},
    }
    content = old_store(old | {"headers": [], "title": None}, {"url": URL, "tags": ""}, **settings)
    for form in (
        content,
        zipped({"url-watches.json": content}),
        zipped({"a/url-watches.json": content}),
    ):
        first, second = read("changedetection", form)
        assert (first.picks[0][0].expression, first.tags) == ("#price", ["Shops", "Gifts"])
        assert (first.draft.min_interval, second.draft.min_interval) == (1800, 10800)
        assert (first.draft.headers, first.left) == ({}, [])


def test_a_stale_store_inside_a_newer_backup_is_passed_over(read):
    members = {
        "changedetection.json": '{"settings": {"requests": {}}}',
        "url-watches.json": old_store({"url": "https://deleted.example/"}),
        "a/watch.json": json.dumps({"url": URL, "title": "Cut \ud83d"}),
        "a/headers.txt": "# mine\nX-Key: a:b\nHost: elsewhere",
    }
    (watch,) = read("changedetection", zipped(members))

    assert (watch.title, watch.draft.headers) == ("Cut ?", {"X-Key": "a:b"})
    assert left(watch) == "The header Host"


def test_tags_and_general_settings_add_to_a_watch(read):
    tags = {
        "t": {"title": "Shops", "url_match_pattern": "*shop.*", "include_filters": [".price"]},
        "u": {"title": "Loud", "notification_urls": ["json://tag"]},
    }
    application = {
        "tags": tags,
        "notification_urls": ["json://all"],
        "global_ignore_text": ["/a+/"],
    }
    proxies = {"extra_proxies": [{"proxy_name": "Lisbon", "proxy_url": "http://p:1"}]}
    watches = [{"url": URL}, {"url": URL, "tags": ["u"], "proxy": "no-proxy"}]
    watches.append({"url": URL, "notification_muted": True, "proxy": "ui-0Lisbon"})
    plain, loud, muted = read(
        "changedetection", old_store(*watches, application=application, requests=proxies)
    )

    assert (plain.tags, plain.picks[0][0].expression) == (["Shops"], ".price")
    assert [each.notify for each in (plain, loud, muted)] == [["json://all"], ["json://tag"], []]
    assert [each.proxy for each in (plain, loud, muted)] == ["Lisbon", "", "Lisbon"]
    assert plain.ignore[0].is_general


def test_conditions_come_only_if_no_change_would_be_missed(read):
    below = {"field": "extracted_number", "operator": "<", "value": "50"}
    words = {"field": "word_count", "operator": ">", "value": "3"}
    both, either, phrases, pattern = read(
        "changedetection",
        old_store(
            {"url": URL, "conditions": [below, words]},
            {"url": URL, "conditions": [below, words], "conditions_match_logic": "ANY"},
            {"url": URL, "trigger_text": ["sale", "new"]},
            {"url": URL, "trigger_text": ["sale", r"/\d+% off/"]},
        ),
    )

    assert (both.triggers[0].conditions.threshold.value, len(both.left)) == (50, 1)
    assert (either.triggers[0].conditions.threshold, len(either.left)) == (None, 2)
    assert [each.conditions.contains for each in phrases.triggers] == ["sale", "new"]
    assert ([each.conditions.contains for each in pattern.triggers], len(pattern.left)) == ([""], 1)


@pytest.mark.parametrize(
    ("watch", "cause"),
    [
        ({"url": "https://a.example/{% now 'utc' %}"}, "template"),
        ({"url": "file:///etc/hostname"}, "not file"),
        ({"url": URL, "include_filters": ["[["]}, "not a valid CSS"),
        ({"url": URL, "paused": "perhaps"}, "Its paused"),
        ({}, "empty"),
    ],
)
def test_a_watch_that_cannot_come_says_why_and_holds_no_other_up(read, watch, cause):
    bad, good = read("changedetection", old_store(watch, {"url": "https://ada:hush@a.example/"}))

    assert cause in bad.refusal
    assert (good.url, good.draft.headers) == (
        "https://a.example/",
        {"Authorization": "Basic YWRhOmh1c2g="},
    )


_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "x", "/(/", "xpath:(", "json:["]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["operation", "minutes", "css", "path", "skip"]), inner)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(sorted(SavedWatch.model_fields)), _VALUES, max_size=3))
def test_any_watch_comes_or_is_refused(read, settings):
    (watch,) = read("changedetection", old_store({"url": URL} | settings))
    assert bool(watch.draft) != bool(watch.refusal)


@given(st.dictionaries(st.sampled_from(["name", "filter", "headers", "tags", "cookies"]), _VALUES))
def test_any_job_comes_or_is_refused(read, settings):
    (watch,) = read("urlwatch", json.dumps({"url": URL} | settings))
    assert bool(watch.draft) != bool(watch.refusal)


def test_the_jobs_of_urlwatch(read):
    text = saved("urls.yaml").decode()
    for content in (text, text.replace("\n", "\r\n").encode("utf-16")):
        headlines, newest, hake, disk, browser, weather = read("urlwatch", content)
        assert (headlines.tags, len(headlines.ignore), headlines.left) == (["Town"], 2, [])
        assert (newest.url, newest.picks[0][1].most) == (headlines.url, 1)
        assert (hake.draft.cookies, hake.picks[0][0].kind) == ("sid=hush", "jq")
        assert "shell command" in disk.refusal
        assert (browser.draft.render, browser.draft.paused) == ("always", True)
        assert (left(browser), weather.picks[0][0].expression) == (
            "The filter shellpipe",
            "#weather",
        )


def test_opml(read):
    opml = """<?xml version="1.0" encoding="ISO-8859-1"?><opml version="1.0"><body>
      <outline text="Küste"><outline text="A & B" xmlUrl="https://a.example/feed?a=1&b=2"/></outline>
      <outline title="Daily"><outline text="A" xmlurl="https://a.example/feed?a=1&amp;b=2"/></outline>
      <outline text="C" xmlUrl="feed:https://c.example/rss" category="/Ships"/>
      <outline text="Lost" type="rss"/></body></opml>""".encode("latin-1")
    first, second, lost = read("opml", opml)

    assert (first.title, first.tags) == ("A & B", ["Küste", "Daily"])
    assert (second.url, second.tags, lost.refusal) == (
        "https://c.example/rss",
        ["Ships"],
        "This entry has no address.",
    )


@pytest.mark.parametrize(
    ("tool", "content", "cause"),
    [
        ("changedetection", saved("changedetection.zip")[:9000], "damaged or cut short"),
        ("changedetection", zipped({"a/watch.json": '{"url": '}), "a/watch.json is not valid JSON"),
        ("changedetection", zipped({"notes.txt": "a"}), "not a backup"),
        ("changedetection", '{"settings": {"headers": {}}}', "only the settings"),
        ("changedetection", old_store(*[{}] * 20_001), "An import takes 20,000"),
        ("urlwatch", f"url: {URL}\nname: A\nurl: {URL}", "Line 3 gives a job a second"),
        ("urlwatch", "url: !!python/object/apply:os.getcwd []", "broken at line 1"),
        ("urlwatch", f"url: {URL}\nfilter: [a", "The YAML is broken"),
        ("urlwatch", "display: {new: true}", "not urlwatch's list of jobs"),
        ("opml", "<opml><body><outline", "broken at line 1"),
        ("opml", "<rss><channel/></rss>", "not OPML"),
        ("opml", '<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><opml/>', "external entity"),
        ("urls", zipped({"sheet.xml": URL}), "not a text file"),
        ("urls", "milk\neggs", "no web address"),
        ("urls", "", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_whole(read, tool, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tool, content)


def test_a_backup_that_unpacks_to_too_much_is_not_unpacked(read, monkeypatch):
    monkeypatch.setattr(backups, "MAX_SETTINGS_BYTES", 1000)
    with pytest.raises(InputError, match="larger than"):
        read("changedetection", saved("changedetection.zip"))
