import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt_composer.sources.address_lists import addresses_in

A, B = "https://a.example/news", "https://b.example/shop?x=1&y=2"


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeff# mine\r\n\r\n  {A} \r\n{B}\r\n\x1a",
        f"{A}\r{B}",
        f"{A}, {B}",
        f"{A},{B}",
        f"{A};{B};",
        f"{A} {B}",
        f"- {A}\n- {B}",
        f"1. <{A}>\n2) “{B}”",
        f'[\n  "{A}",\n  "{B}"\n]',
        f"['{A}', '{B}']",
        f"URL\n{A}\n{B}",
        f'"url"\n"{A}"\n"{B}"',
        f"{A},,\n{B},,\n,,",
        "a.example/news\nb.example/shop?x=1&y=2",
        f"<urlset><url><loc>{A}</loc></url><url><loc>{B.replace('&', '&amp;')}</loc></url>",
    ],
)
def test_a_list_reads_the_same_however_it_was_written(text):
    assert [(each.url, each.title) for each in addresses_in(text)] == [(A, ""), (B, "")]


@pytest.mark.parametrize(
    "text",
    [
        f"News: {A}\nThe shop - {B}",
        f"{A} | News\n{B} | The shop",
        f"* [News]({A})\n* [The shop]({B})",
        f"News\t{A}\nThe shop\t{B}",
        f"{A},News\n{B},The shop",
        f"sep=;\nId;Note;Link;Name\n1;see https://c.example;{A};News\n2;;{B};The shop",
        f'#,url,title\n1,"{A}","News"\n2,{B},The shop',
        f'```csv\nTitle,URL\n"News\t",{A}\n"The\nshop",{B}\n```',
        f"| Name | URL |\n|---|---|\n| News | {A} |\n| The shop | {B} |",
        f'=HYPERLINK("{A}","News")\n=HYPERLINK("{B}","The shop")',
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DT><A HREF="{A}" ADD_DATE="1">News</A>\n'
        f'<DT><A HREF="{B}">The shop</A>',
    ],
)
def test_titles_come_along(text):
    assert [(each.url, each.title) for each in addresses_in(text)] == [(A, "News"), (B, "The shop")]


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/@52.5,13.4,12z",
        "https://a.example/?fields=Name,Age",
        "https://a.example/wiki/Dune_(novel)",
        "https://a.example/wiki/Acme_Inc.",
        "https://a.example/item;v=2",
        "https://a.example/web/2020/https://b.example/",
    ],
)
def test_punctuation_of_an_address_stays(url):
    assert [each.url for each in addresses_in(f"{url}\n{url}")] == [url, url]


def test_a_line_without_a_usable_address_says_why():
    text = f"My list.txt\n\nftp://a.example/x\nhttps://ann:secret@a.example/\nSee ({A})."
    words, ftp, private, good = addresses_in(text)

    assert (words.line, words.problem) == (1, "This line holds no web address.")
    assert ftp.line == 3
    assert "not ftp" in ftp.problem
    assert "password" in private.problem
    assert "secret" not in repr(private)
    assert (good.url, good.problem) == (A, None)


@given(st.lists(st.sampled_from([A, *'\n\r\t,;|"<>[]()# .\0', "a.bc", "url", "http://"])))
def test_every_entry_is_an_address_or_a_problem(pieces):
    for each in addresses_in("".join(pieces)):
        assert (each.url is None) != (each.problem is None)
