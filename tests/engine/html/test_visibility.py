import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.clipping import clip
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.engine.content import compare, read_content
from pagequilt.engine.css.bundle import Bundle, Copy, name_of
from pagequilt.engine.css.compiling import compile_sheet
from pagequilt.engine.css.selectors import specificity
from pagequilt.engine.html.page import Page

URL = "https://site.test/"
LINK = "<link rel=stylesheet href=main.css>"
PAIR = "a <i class='x on' id=it data-state=off>b</i>"


def page_with(html, head=LINK, **sheets):
    linked = {f"{URL}{k}.css": Copy(f"{URL}{k}.css", name_of(css)) for k, css in sheets.items()}
    bundle = Bundle(linked, {name_of(css): compile_sheet(css) for css in sheets.values()})
    return Page(f"<!doctype html>{head}<p>top</p><div id=block>{html}</div>", URL, bundle)


def content_of(page):
    return read_content(page, page.select("#block"))


HIDING = [
    ".x{display:none}",
    "/* } */ #block .x, .z { color: red; visibility: hidden }",
    "#block > :not(b){DISPLAY : NONE}",
    "p + div i{display:none}",
    "[data-state=off]{display:none}",
    "#it{display:none} .x.on{display:block}",
    ".x{display:none!important} #it{display:block}",
    ".x{display:block} .on{display:none}",
    ":where(#it){display:block} i{display:none}",
    ".x{display:none} .x:hover{display:block}",
    ".x{display:none} #block :unknown, :host{display:block}",
    ".x:not(:focus-within){clip:rect(0,0,0,0)}",
    ".x{position:absolute;left:-9999px}",
    ".x{max-height:0;overflow:hidden}",
    ".x{opacity:0}",
    ".x{position:fixed;left:0;transform:translateX(-100%)} .x.open{transform:none}",
    ".x{position:absolute;top:0;width:100%;transform:translate(101%,0)}",
    ".x{position:fixed;bottom:0;transform:translate3d(0, 110%, 0)}",
    ".x{position:fixed!important;right:-360px;width:360px}",
    ".x{position:fixed;right:-375px;width:auto}",
    ".x{position:fixed;top:0;left:0} .on{transform:translateX(-100%)}",
    "i{position:fixed} .x{width:18rem} #block .on{right:-288px}",
    ".x{position:fixed;inset:0 auto 0 0;width:250px} .on{transform:translate3d(-260px,0,0)}",
    ".x{position:fixed;left:0;width:250px} .on{margin-left:-250px}",
    ".x{position:fixed;width:var(--w)} .on{left:calc(-1 * var(--w))}",
    ".x{position:fixed;top:0} .on{left:100%}",
    ".x{position:fixed;overflow-x:hidden} .on{width:0}",
    "*{--tw-translate-x:0} .x{position:fixed;right:0}"
    ".on{--tw-translate-x:100%;transform:translate(var(--tw-translate-x),var(--tw-translate-y))}",
    ".x{position:fixed;bottom:0} .on{translate:0 100%}",
    ".x{overflow:hidden;padding:0 18px} .on{max-height:0}",
    "@media (min-width:64em){.x{display:none}}",
    ".x{display:none} @media (max-width:600px){.x{display:block}}",
    ".x{display:none} @media (prefers-color-scheme:dark){.x{display:block}}",
    "@supports (display:grid){.x{display:none}}",
    "#block{color:red; .x{display:none}}",
    ".x{@media (width >= 48rem){display:none}}",
    ".x{display:none} @layer a{#it{display:block}}",
    "@layer a, b; @layer b{.x{display:none}} @layer a{#it{display:block}}",
    "@layer a{.x{display:none!important}} .x{display:block!important}",
]
SHOWING = [
    "#other .x{display:none}",
    ".X{display:none}",
    "@media print{.q{color:red}.x{display:none}}",
    "@media (max-width:600px){.x{display:none}}",
    "@media (min-height:900px){.x{display:none}}",
    ".x{display:none} @media (min-height:900px){.x{display:block}}",
    ".x{display:none} .x.on{display:block}",
    ".x{display:none} .x:unknown{display:block}",
    ".x{display:none;display:var(--how)}",
    ".x::after,.x:before,.x:hover{display:none}",
    ".x{backface-visibility:hidden}",
    ".x{opacity:0;transform:translateY(9px);transition:all 1s}",
    ".x{opacity:0} .on{animation:appear 1s forwards}",
    ".x{height:0;overflow:hidden;padding-bottom:56%}",
    ".x{position:fixed;left:0;transform:translateX(-100%)} .x.on{transform:none}",
    ".x{position:fixed;left:100%;transform:translateX(-100%)}",
    ".x{position:absolute;top:0;transform:translateY(-100%)}",
    ".x{position:fixed;right:-20px;width:360px}",
    ".x{position:fixed;left:-375px;right:0}",
    ".x{position:fixed;right:-375px} .on{transform:translateX(-100%)}",
    ".x{position:fixed;right:-360px;width:360px} @media (min-width:992px){.x{right:0}}",
    ".x{position:fixed;left:0;transform:translateX(-100%)} .on{position:sticky}",
    ".x{position:fixed;left:-250px;width:250px} .on{transform:translateX(250px)}",
    ".x{position:fixed;left:-250px;width:250px} .on{width:300px}",
    ".x{position:fixed;left:-250px} .on{width:var(--w)}",
    ".x{position:fixed;left:50%;width:600px} .on{margin-left:-300px}",
    ".x{position:fixed} .on{transform:translateX(-100%)}",
    ".x{position:fixed;left:0} .on{transform:translateX(-100%) rotate(-90deg)}",
    ".x{position:fixed;left:0;transform:translateX(-100%)} .on{animation:enter 1s forwards}",
    ".x{position:fixed;left:0} @container (width > 9em){.on{transform:translateX(-100%)}}",
    ".x{position:absolute;width:250px} .on{left:-250px}",
    ".x{height:0;overflow:hidden} .on{padding-bottom:56%}",
    ".x{height:0;overflow:hidden} .on{overflow:visible}",
    ".x{height:0;flex:1} .on{overflow:hidden}",
    ".x{height:0;min-height:100%} .on{overflow:hidden}",
    "body{display:none}",
]


@pytest.mark.parametrize(
    ("css", "text"), [(c, "a") for c in HIDING] + [(c, "a b") for c in SHOWING]
)
def test_linked_and_inline_sheets_decide_alike_and_the_html_agrees(css, text):
    for page in (page_with(PAIR, main=css), page_with(PAIR, f"<style>{css}</style>")):
        html = plain_html(clip(page, page.select("#block")))
        hidden = {node.mem_id for node in page.visibility.hidden_parts()}

        assert content_of(page).text == text
        assert (">b<" in html) == (text == "a b") == (page.select("#it").mem_id not in hidden)


def test_a_drawer_may_be_placed_by_one_sheet_and_closed_by_another_or_by_its_style():
    placed = "aside{position:fixed;left:0;width:20em}"
    drawers = "<aside class=shut>b</aside><aside style='left:-20em'>c</aside><aside>d</aside>"
    page = page_with(drawers, f"<style>.shut{{translate:-100%}}</style>{LINK}", main=placed)

    assert content_of(page).text == "d"


@given(
    st.permutations(["position:fixed", "right:0", "width:300px", "transform:translateX(300px)"]),
    st.lists(st.sampled_from([";", "} .x{", "} i{", "} #it{"]), min_size=4, max_size=4),
)
def test_a_drawer_is_closed_however_its_declarations_are_spread_over_rules(declarations, breaks):
    css = "".join(map("".join, zip(declarations, breaks, strict=True)))

    assert content_of(page_with(PAIR, main=f".on{{{css}}}")).text == "a"


def test_pages_share_a_large_sheet_and_keep_their_own_answers():
    unused = "".join(f".unused{n}{{display:none}}" for n in range(100))
    compiled = compile_sheet(f"{unused} #gone, .md\\:x {{display:none}} .open i {{display:inline}}")
    bundle = Bundle({f"{URL}main.css": Copy(f"{URL}main.css", "main")}, {"main": compiled})

    def hidden_in(html):
        parts = Page(LINK + html, URL, bundle).visibility.hidden_parts()
        return {node.text() for node in parts}

    assert hidden_in("<i class='a md:x'>one</i><b id=gone>two</b>unused1") == {"one", "two"}
    assert hidden_in("<p class=open><i class=md:x>one</i></p><i class=md:x>two</i>") == {"two"}


def test_imports_come_before_their_sheet_and_a_circle_of_them_ends():
    sheets = {"base": "@import 'main.css'; .x, b{display:none}"}
    page = page_with(f"{PAIR} <b>c</b>", main="@import url(base.css); b{display:inline}", **sheets)

    assert content_of(page).text == "a c"


def test_an_import_keeps_its_layer_and_its_media():
    base = "#it{display:none}"

    for main in ("@import 'base.css' layer(a); i{display:inline}", "@import 'base.css' print;"):
        assert content_of(page_with(PAIR, main=main, base=base)).text == "a b"


@pytest.mark.parametrize(
    "html",
    [
        "<dialog>b</dialog>",
        "<p hidden=until-found>b</p>",
        "<p popover>b</p>",
        "<details>b<summary></summary><p>b</p></details>",
        "<p style='visibility:hidden'><i>b</i><u style='visibility:visible'></u></p>",
    ],
)
def test_text_and_html_agree_on_what_markup_hides(html):
    page = page_with(f"a{html}", "")

    assert content_of(page).text == "a"
    assert ">b<" not in plain_html(clip(page, page.select("#block")))


def test_a_picked_details_is_read_whole():
    page = Page("<details id=block><summary>Why?</summary><p>Because.</details>")

    assert content_of(page).text == "Why?\nBecause."
    assert "Because." in plain_html(clip(page, page.select("#block")))


def test_a_noscript_sheet_is_not_the_visitors():
    head = "<noscript><style>.x{display:none}</style></noscript>"

    assert content_of(page_with(PAIR, head)).text == "a b"


def test_a_page_that_hides_everything_until_a_script_runs_is_read():
    html = "<div class=cloak><h1>Tides</h1><p>High at noon</p></div>"

    assert "noon" in content_of(page_with(html, main=".cloak{display:none}")).text


def test_usual_class_names_stand_in_for_a_sheet_that_could_not_be_had():
    html = "<b class=d-none>Sold out</b> <b class='hidden md:block'>In stock</b>"

    assert content_of(page_with(html)).text == "In stock"
    assert content_of(page_with(html, main="")).text == "Sold out In stock"


def test_the_browser_has_the_last_word_on_a_rendered_page():
    html = (
        "<style>.x{display:none}</style><p id=block><i class=x>a</i><b hidden>b</b><u data-struck>c"
    )
    page = Page(html, rendered=True)

    assert content_of(page).text == "ac"
    assert page.visibility.is_struck(page.select("u"))


def test_a_strike_by_a_sheet_is_a_change_and_is_inherited():
    css = ".was{text-decoration:underline line-through}"
    before, after = (page_with(f"<b class={c}><i>9</i></b>", main=css) for c in ("now", "was"))

    assert after.visibility.is_struck(after.select("i"))
    assert not before.visibility.is_struck(before.select("i"))
    assert compare(content_of(before), content_of(after)).summary == "State changed"


@pytest.mark.parametrize(
    ("selector", "counts"),
    [
        ("ul > li.a:first-child", (0, 2, 2)),
        ("#a [href='#b.c']", (1, 1, 0)),
        (":is(#a, .b .c) :where(#d) :not(e)", (1, 0, 1)),
        ("li:nth-child(2n + 1)", (0, 1, 1)),
        (r".md\:block", (0, 1, 0)),
    ],
)
def test_specificity(selector, counts):
    assert specificity(selector) == counts


NAMES = st.sampled_from(["", ".a", ".b", "#c", "p", ":not(.a)", "[title]"])
RULES = st.builds(
    "{}{}{}{{display:{}}}".format,
    NAMES.map(lambda name: name or "div"),
    st.sampled_from([" ", ">", "+", "~", ","]),
    NAMES.map(lambda name: name or "*"),
    st.sampled_from(["none", "none", "block", "block!important"]),
)
TAGS = st.sampled_from(["<div class=a>", "<p class='a b'>", "<div id=c title=t>", "</div>", "<p>"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(RULES, max_size=6), st.lists(TAGS, max_size=12), st.randoms(use_true_random=False))
def test_the_answer_does_not_depend_on_what_was_asked_before(rules, tags, random):
    one, other = (page_with("x".join(tags), main="".join(rules)) for _ in range(2))
    unseen = {each.mem_id for part in one.visibility.hidden_parts() for each in part.traverse()}
    pairs = list(zip(one.dom.css("body *"), other.dom.css("body *"), strict=True))
    random.shuffle(pairs)

    for ours, theirs in pairs:
        assert other.visibility.is_shown(theirs) == (ours.mem_id not in unseen)
