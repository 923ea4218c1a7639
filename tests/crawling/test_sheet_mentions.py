import pytest

from pagequilt_fetcher.sheets.mentions import mentions_in

URL = "https://site.test/"
SHEET = b"<link rel=stylesheet href=a.css>"


def test_a_link_that_only_speaks_of_style_is_no_new_sheet():
    onward = b'<link rel="next" title="A style guide" href="guide.html">'

    assert mentions_in(SHEET + onward, URL) == mentions_in(SHEET, URL)


@pytest.mark.parametrize(
    "tag",
    [
        b"<LINK REL=StyleSheet HREF=b.css>",
        b"<link rel=preload as = 'style' href=b.css onload=apply(this)>",
        b"<base href=/other/>",
    ],
)
def test_what_may_bring_another_sheet_is_noticed(tag):
    assert mentions_in(SHEET + tag, URL) != mentions_in(SHEET, URL)
