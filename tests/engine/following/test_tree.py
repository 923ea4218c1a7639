import pytest

from pagequilt.engine.html.page import Page
from pagequilt.engine.html.tree import IndexTree
from pagequilt.engine.vectors import content_vector, shared_by, words


def test_the_index_tree_keeps_containers_and_names_them_by_path():
    page = Page(
        "<div>one</div><main><span><ul><li><a href=/>two</a></ul></span><p>three</p>"
        "<section><img src=a.png><script>unread</script></section></main>"
    )
    tree = IndexTree(page.outline)
    described = [(n.id, n.element.tag, n.text_length, n.links, n.images) for n in tree.nodes]
    assert described == [
        ("", "body", 11, 1, 1),
        ("1", "div", 3, 0, 0),
        ("2", "main", 8, 1, 1),
        ("2-1", "ul", 3, 1, 0),
        ("2-2", "section", 0, 0, 1),
    ]
    assert [node.has_own_content for node in tree.nodes] == [False, True, True, True, True]
    assert tree.markup_length(tree.nodes[1]) == len("<div>one</div>")


def test_a_deep_page_needs_no_recursion():
    tree = IndexTree(Page("<div>" * 3000 + "deep").outline)
    assert len(tree.nodes) == 3001
    assert tree.nodes[-1].text_length == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Größe, 12 €!", ["größe", "12"]),
        ("東京の天気 today", ["東京", "京の", "の天", "天気", "today"]),
        ("晴", ["晴"]),
        ("हिन्दी समाचार", ["हिन्दी", "समाचार"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_the_constant_vector_is_what_every_snapshot_has():
    pages = [Page(f"<h2>Weather</h2>{sky}<img src='/i/map.png?{sky}'>") for sky in ("Sun", "Rain")]
    assert shared_by(content_vector(page.outline, 0) for page in pages) == {
        "weather",
        "img:map.png",
    }
