import msgspec
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.blobs.compression import pack
from pagequilt.blobs.index_trees import read_subtree, stored_tree
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.tree import MAX_DEPTH
from pagequilt.engine.segmentation import segment

PIECES = ["<div>", "</div>", "<p>", "<ul><li>", "<h2>Top</h2>", "<i hidden>x</i>", "word ", "<br>"]
PAGES = st.lists(st.sampled_from([*PIECES, "<img src=a.png>"]), max_size=40).map("".join).map(Page)


def stored_nodes(tree, node_id="", depth=MAX_DEPTH):
    return list(
        read_subtree(pack(msgspec.json.encode({"tree": stored_tree(tree)})), node_id, depth)
    )


def test_wrappers_are_one_node_and_hidden_or_empty_elements_are_none():
    tree = Page(
        "<div><div>one</div></div><hr><p hidden>no</p><main><ul><li><a href=/>two</a></ul>"
        "<p>three</p><figure><img src=a.png><img hidden src=b.png></figure></main>"
    ).index_tree

    nodes = stored_nodes(tree)

    assert [(n.id, n.row.tag, n.row.text_length, n.row.links) for n in nodes[1:]] == [
        ("1", "div", 3, 0),
        ("2", "main", 8, 1),
        ("2-1", "ul", 3, 1),
        ("2-2", "p", 5, 0),
        ("2-3", "img", 0, 0),
    ]
    assert nodes[1].row.markup_length == len("<div><div>one</div></div>")


def test_a_deep_page_ends_at_the_deepest_level():
    page = Page("<div>deep " * 3000)

    assert len(stored_nodes(page.index_tree)) == MAX_DEPTH + 1
    assert page.index_tree.node_of(len(page.outline) - 1) is page.index_tree.nodes[-1]


@given(PAGES)
def test_every_offered_block_is_an_element_of_its_own_node(page):
    elements = [page.outline.index_of(block.node) for block in segment(page)]
    nodes = [page.index_tree.node_of(element) for element in elements]

    assert all(element in node.elements for element, node in zip(elements, nodes, strict=True))
    assert len(set(nodes)) == len(nodes)


@given(PAGES, st.data())
def test_any_subtree_is_read_back_as_it_was_built(page, data):
    tree = page.index_tree
    top, depth = data.draw(st.sampled_from(tree.nodes)), data.draw(st.integers(0, 3))

    assert [(n.id, n.parent_id, n.children) for n in stored_nodes(tree, top.id, depth)] == [
        (node.id, node.parent and node.parent.id, len(node.children))
        for node in tree.nodes
        if top.holds(node, page.outline) and node.depth <= top.depth + depth
    ]
