import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.clipping import clip
from pagequilt.engine.clipping.markup import assets_in_css, relink_css
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.engine.clipping.styling import styles_for
from pagequilt.engine.css.media import fails_at_desktop, holds_at_desktop
from pagequilt.engine.css.rules import import_statements, imported, split_rules
from pagequilt.engine.css.sheets import Sheet
from pagequilt.engine.html.page import Page

URL = "https://site.test/css/"
BLOCK = '<main><p id=b class="a md:w-1/2">text</p></main>'


def styled(css, html=BLOCK):
    page = Page(f"<!doctype html><style>{css}</style>{html}", URL)
    markup = clip(page, page.select("#b"))
    return markup, styles_for(page.sheets.named, markup.words)


@pytest.mark.parametrize(
    "selector",
    ["main .a", "#b", r".md\:w-1\/2", "p:not(.other)", ":is(.a, .other)", "[class*=', .x']", "*"],
)
def test_a_rule_that_can_apply_is_kept(selector):
    assert "color:red" in styled(f"{selector}{{color:red}}")[1].original


@pytest.mark.parametrize(
    "css",
    [
        "nav .a{color:red}",
        "[disabled]{color:red}",
        "@media print{.a{color:red}}",
        ":root{--unused:red}",
        "@keyframes unused{to{color:red}}",
        "@font-face{font-family:Unused;src:url(red.woff2)}",
        "@import 'red.css';",
    ],
)
def test_what_cannot_apply_is_dropped(css):
    assert styled(css)[1].original == ""


def test_variables_are_followed_from_rules_and_style_attributes():
    css = ":root{--a:var(--b);--b:red;--c:blue;--d:green}p{color:var(--a)}"

    original = styled(css, '<p id=b style="background:var(--c)">')[1].original

    assert original.startswith(":root{--a:var(--b);--b:red;--c:blue}")


def test_only_the_best_file_of_each_needed_range_is_mirrored():
    css = (
        "@font-face{font-family:'My Font';src:url(l.eot?#iefix),url(l.ttf),url(latin.woff2)}"
        "@font-face{font-family:'My Font';src:url(greek.woff2);unicode-range:U+0370-03FF}"
        "@font-face{font-family:'My Font';src:url(cyrillic.woff2);unicode-range:U+4??}"
        ":root{--body:'My Font'}p{font:1em var(--body)}"
    )

    styles = styled(css, "<p id=b>Привет")[1]

    assert assets_in_css(styles.original) == [f"{URL}latin.woff2", f"{URL}cyrillic.woff2"]
    assert set("Привет az") <= set(styles.characters)


def test_layers_keep_their_order_when_their_first_rules_go():
    original = styled("@layer one{nav{top:0}}@layer two{p{top:1px}}@layer one{p{top:2px}}")[1][0]

    assert original.startswith("@layer one;@layer two;")


def test_imports_carry_their_conditions():
    css = '@charset "x";@import url(a.css?f=1;2);@import "/b.css" layer(x) (min-width:9px);p{}'

    assert [
        each
        for said in import_statements(split_rules(css))
        if (each := imported(Sheet(URL, css), said))
    ] == [
        Sheet(f"{URL}a.css?f=1;2", None),
        Sheet("https://site.test/b.css", None, ("@layer x", "@media (min-width:9px)")),
    ]


@pytest.mark.parametrize(
    ("query", "holds", "fails"),
    [
        ("screen and (min-width: 768px)", True, False),
        ("(max-width:47.9em)", False, True),
        ("(400px <= width < 90rem)", True, False),
        ("(width > 1400px), print", False, True),
        ("(min-width:1px) and (prefers-color-scheme: dark)", False, False),
        ("not all and (min-width: 2000px)", True, False),
    ],
)
def test_queries_are_answered_for_a_desktop(query, holds, fails):
    assert (holds_at_desktop(query), fails_at_desktop(query)) == (holds, fails)


def test_plain_html_leaves_out_what_the_sheets_hide():
    markup, _ = styled(
        "#b,.off{display:none}.off.on{display:block}i{display:inline}"
        "@media (max-width:600px){.wide{display:none}}"
        "@media (min-width:600px){.narrow{display:none}}",
        "<ul><li id=b><i class=off>1<img src=a.png><b>2</b></i><i class='off on'>3</i>"
        "<i class=wide>4</i><i class=narrow>5</i></ul>",
    )

    assert plain_html(markup) == ("<ul><li><i>3</i><i>4</i></li></ul>")


WELL_FORMED = (
    *("p{color:red}", "a[b='}{']{content:'};'}", "/* } */", r".a\{{top:0}", "i{b{top:0}}"),
    *("@layer a;", "p{background:url(data:a;b/*}{)}", "@font-face{src:url('a)}')}", "\n"),
)


@given(st.lists(st.sampled_from(WELL_FORMED)).map("".join))
def test_sheets_are_split_where_a_full_parser_splits_them(css):
    parsed = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)

    assert len(split_rules(css)) == len(parsed)


PIECES = (
    *("p{", "}", ";", "(", ")", "'", '"', "\\", "/*", "*/", "\n", "&{", "@media ", "@layer ", "{"),
    *("background:", "--x:", "color:var(--x)", "url(//out.test/)", "\\75rl(//out.test/)", "u/**/"),
    *("rl(//out.test/)", "image-set('//out.test/')", "@import '//out.test/'", "@font-face{src:"),
    *("@media (min-width)", "@media (width:", "(min-width > 3px)", "@scope ", "@keyframes p{"),
)


def loads(tokens):
    for token in tokens:
        if token.type == "url":
            yield token.value
        elif token.type == "at-keyword" and token.lower_value == "import":
            yield "@import"
        elif token.type == "function" and token.lower_name in ("url", "image-set"):
            yield from (each.value for each in token.arguments if each.type == "string")
        yield from loads(getattr(token, "arguments", None) or getattr(token, "content", ()))


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["", "p{"]))
def test_no_css_can_load_anything_but_its_copies(css, start):
    styles = styled(start + css)[1]

    for sheet in (relink_css(styles.original, lambda _: "/copy"), styles.reading):
        assert set(loads(tinycss2.parse_component_value_list(sheet))) <= {"/copy", "data:,"}
