import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine import classic
from pagequilt.engine.html.page import Page
from pagequilt.engine.obstacles import find_obstacle
from pagequilt.engine.segmentation import segment, title_of
from pagequilt.engine.segmentation.choosing import MAX_BLOCKS


def stories(topic, count):
    links = (
        f'<li><a href="/{topic}/{n}">{topic} story {n} has a headline of the usual length</a></li>'
        for n in range(count)
    )
    return f"<ul>{''.join(links)}</ul>"


def box(name, body, tag="section"):
    return f'<{tag} id="{name}"><h2>{name}</h2>{body}</{tag}>'


def framed(body):
    return (
        "<header id=head><h1>Daily</h1><nav><a href=/>Home</a><a href=/a>About</a></nav></header>"
        f"<main>{body}</main><footer id=foot>© 2026 The Daily</footer>"
    )


def offered(html):
    return {block.node.id: block for block in segment(Page(html))}


CARDS = "".join(
    f"<article id={name} class=card><h3>{name}</h3><p>€19.99</p></article>"
    for name in ("Kettle", "Toaster", "Mixer")
)
ROWS = "".join(f"<tr><td>Team {n}<td>{3 * n}" for n in range(8))


@pytest.mark.parametrize("frame", [str, framed])
@pytest.mark.parametrize(
    ("body", "titles"),
    [
        (box("Top", "<p>One</p>") + box("Sport", "<p>Two</p>"), {"Top": "Top", "Sport": "Sport"}),
        (
            box("Top", stories("Top", 40), "div") + box("Sport", stories("Sport", 1), "div"),
            {"Top": "Top", "Sport": "Sport"},
        ),
        (CARDS, {"Kettle": "Kettle", "Toaster": "Toaster", "Mixer": "Mixer"}),
        (f"<h2>Shop</h2><div>{CARDS}</div>", {"Kettle": "Kettle", "Mixer": "Mixer"}),
        (f"<table id=t><tr><th>Team<th>Points{ROWS}</table>", {"t": "Team, Points"}),
        ("<table id=t><tr><td>7</table>", {"t": "figure"}),
        ("<div id=a>Alpha</div><div id=b>Beta</div>", {"a": "text", "b": "text"}),
        (f"<h2>News</h2>{stories('N', 4)}<h2>Price</h2><p id=p>9.99</p>", {"p": "Price"}),
        ("<h2>Harbour</h2><img id=cam src=cam.jpg>", {"cam": "Harbour"}),
    ],
)
def test_a_small_page_offers_its_obvious_blocks(frame, body, titles):
    blocks = offered(frame(body))

    assert all(title.lower() in blocks[name].title.lower() for name, title in titles.items())
    assert not {block.node.tag for block in blocks.values()} & {"tr", "td", "li", "h2"}


def test_a_front_page_offers_its_sections_before_its_frame():
    topics = [f"Topic{n}" for n in range(20)]
    sections = (f"<div class=row>{box(each, stories(each, 6), 'div')}</div>" for each in topics)

    titles = [block.title for block in segment(Page(framed("".join(sections))))]

    assert titles[:20] == topics
    assert set(titles[20:]) <= {"Header", "Footer", "Topic0, Topic1, Topic2…", "Navigation"}


def test_many_plain_boxes_in_wrappers_are_each_offered():
    boxes = "".join(box(f"s{n}", "<p>text</p>", "div") for n in range(20))

    assert {f"s{n}" for n in range(20)} <= set(offered(framed(f"<div><div>{boxes}</div></div>")))


def test_what_is_hidden_is_not_offered():
    hidden = "<section id=a hidden><h2>A</h2>x</section><div id=b style='display: none'>y</div>"

    assert set(offered(hidden + box("Top", "One") + box("Sport", "Two"))) == {"Top", "Sport"}


def test_a_style_that_only_sounds_like_hiding_hides_nothing():
    slide = "<section id=a style='-webkit-backface-visibility:hidden'><h2>A</h2>x</section>"

    assert set(offered(slide + box("Top", "One") + box("Sport", "Two"))) == {"a", "Top", "Sport"}


def test_logos_and_icons_are_not_offered():
    pictures = "<img id=a src=logo.png><img id=b src=b.png width=16><img id=c src=c.png width=600>"

    assert set(offered(pictures + box("Top", "One"))) == {"Top", "c"}


def test_kinds_are_estimated_from_one_snapshot():
    about = box("About", "<p>We have been making kettles for a long time.</p>")
    bare = stories("Late", 5).replace("<ul>", "<ul id=late>")

    blocks = offered(framed(box("Top", stories("Top", 5)) + bare + about))

    assert [blocks[name].kind for name in ("About", "foot", "Top", "late")] == [
        "static",
        "static",
        "partly changing",
        "wholly changing",
    ]


def test_a_long_list_is_one_block_and_many_sections_are_capped():
    assert set(offered(f"<table id=t><tr><th>A<th>B{ROWS * 500}</table>")) == {"t"}
    assert set(offered(f"<div id=grid>{CARDS * 50}</div>")) == {"grid"}
    assert len(offered("".join(box(f"s{n}", "text") for n in range(500)))) == MAX_BLOCKS


@pytest.mark.parametrize("method", [segment, classic.segment])
def test_nesting_deeper_than_the_interpreter_recurses(method):
    assert method(Page("<div>word " * 3000))


TAGS = "div section main nav ul li table tr td th h1 h2 p a span form svg select header".split()  # noqa: SIM905
PIECES = st.one_of(
    st.sampled_from([f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]),
    st.sampled_from(["<img src=a.png>", "<div hidden>", "<div class>", "<frameset>", "»", "1"]),
    st.text("abc é天", min_size=1, max_size=30),
)


@given(st.lists(PIECES, max_size=80).map("".join))
def test_any_markup_gives_well_formed_blocks(html):
    page = Page(html)
    outline, blocks = page.outline, segment(page)
    indexes = [outline.index_of(block.node) for block in blocks]

    assert len(set(indexes)) == len(blocks) == len({block.title for block in blocks})
    assert [block.score for block in blocks] == sorted((b.score for b in blocks), reverse=True)
    for index, block in zip(indexes, blocks, strict=True):
        around = [each for each in outline.ancestors(index) if each in indexes]
        assert block.parent == (indexes.index(around[0]) if around else None)
        assert page.select(page.selector_of(block.node)).mem_id == block.node.mem_id
    assert all(title_of(page, node) for node in outline.nodes)
    assert not (find_obstacle(page) and outline.text_length(outline.body) > 30)
