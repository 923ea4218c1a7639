import pytest

from tests.events.blocks import content, listing, table, titles


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("un<b>believ</b>able <i>news</i>", "unbelievable news"),
        ("<p><small>Food</small><a href=/f>fish</a><i>2</i><b>EUR</b>", "Food fish 2 EUR"),
        ("<b>Sup</b><i>er</i> Mc<b>Coy</b> <b>1</b><b>2</b>", "Super McCoy 12"),
        ("<p>One</p><p>Two<br>Three</p>", "One\nTwo\nThree"),
        (table(["1", "12"], ["", "x"]), "1\t12\n\tx"),
        (
            "<div><template shadowrootmode=open><b>Price</b> <slot></slot></template>9.99",
            "Price 9.99",
        ),
        ("a<script>b</script><style>c</style><!--d--><noscript>e</noscript> f", "a f"),
        ("a <i hidden>b</i><i style='DISPLAY: none'>c</i><dialog>d</dialog>", "a"),
        ("Do\u00adnau&nbsp; \n cafe\u0301", "Donau café"),
        ("<pre>a  b\nc</pre>", "a b\nc"),
        ("<input type=submit value='Sold out'><input type=hidden value=x>", "Sold out"),
        ("<div><a href=/a>One</a><a href=/b>Two</a></div>", "One\nTwo"),
        ("<p>by <a href=/a>Ann</a> <a href=/b>Lee</a>.</p>", "by Ann Lee."),
    ],
)
def test_text_is_what_a_reader_sees(html, text):
    assert content(html).text == text


def test_nesting_deeper_than_python_allows_is_read():
    assert content("<div><span>" * 2000 + "deep").text == "deep"


def card(name, tag="div"):
    return (
        f"<{tag} class='card {name}'><img src='{name}.png'><h4>News</h4>"
        f"<h3><a href='/{name}'>Story {name}</a></h3><p>All about {name}.</p></{tag}>"
    )


def each(template):
    return "".join(template.format(name) for name in "ABC")


@pytest.mark.parametrize(
    "html",
    [
        listing(*"ABC"),
        "<div><h2><a href=/top>Top</a></h2></div>" + "".join(map(card, "ABC")),
        f"{card('A', 'article')}<div>{card('B')}{card('C')}</div>",
        f"<div class=col>{card('A')}{card('B')}</div><div class=col>{card('C')}</div>",
        each("<a href='/{0}'><div>Story {0}</div><div>Some words</div></a>"),
        each("<a href='/{0}'>Story {0}</a><br>"),
        each("<a class=entry href='/{0}'>Story {0}</a>"),
        each("<p><a href='/{0}'>Story {0}</a> and more</p>"),
        each("<h3><a href='/{0}'>Story {0}</a></h3><p>One.</p><p>Two.</p>"),
        "<dl>" + each("<dt><a href='/{0}'>Story {0}</a><dd>Words"),
        "<table>" + each("<tr><td>1.<td><td><a href='/{0}'>Story {0}</a><tr><td><td>9 points"),
        f"<table><tr><td>{table(*([f'<a href=/{n}>Story {n}</a>'] for n in 'ABC'))}</table>",
    ],
)
def test_items_are_found_however_a_list_is_marked_up(html):
    items = content(html).items

    assert titles(items) == ["Story A", "Story B", "Story C"]
    assert [item.link[-1] for item in items] == ["A", "B", "C"]


def test_an_item_has_its_link_real_picture_and_cells():
    lazy = "<img src='data:image/gif;base64,R0' data-src='real.jpg'>"
    (item,) = content(f"<ul><li>{lazy}<h3><a href='?p=2'>Rain</a></h3><p>All day</ul>").items

    assert item.link == "https://site.test/news/today/?p=2"
    assert item.image == "https://site.test/news/today/real.jpg"
    assert item.cells == ("Rain", "All day")


def test_a_header_row_names_the_columns_and_a_picked_row_is_an_item():
    html = "<table><tr><th>Metal<th>Price<tr id=gold><th>Gold<td>12<tr><th>Tin<td></table>"

    assert content(html).columns == ("Metal", "Price")
    assert [item.cells for item in content(html).items] == [("Gold", "12"), ("Tin", "")]
    assert [item.cells for item in content(html, "#gold").items] == [("Gold", "12")]


def test_an_items_link_is_safe_to_show():
    items = content("<li><a href=' JavaScript:go()'>A</a><li><a href=vbscript:go>B</a>").items

    assert [item.link for item in items] == [None, None]


def test_prose_has_no_items():
    assert not content("<h2>Weather</h2><p>Rain.</p><p>Wind.</p><a href=/more>More</a>").items
