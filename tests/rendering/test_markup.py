"""The flattened HTML."""

import json
import random

import pytest

from pagequilt.engine.html.page import Page
from tests.support.site import document

pytestmark = pytest.mark.asyncio(loop_scope="module")

TAGS = (
    "a p div span li ul dd dt dl h1 h2 form button nobr table tbody tr td caption colgroup col "
    "select option optgroup pre xmp plaintext image img br hr b font ruby rt label body html head "
    "frameset slot x-y svg:svg svg:a svg:g svg:foreignObject svg:text svg:title textarea style "
    "title object marquee details summary input"
)
BUILD = """<script>
  const build = (parent, [tag, children]) => {
    const element = tag.startsWith("svg:")
      ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
      : document.createElement(tag);
    element.id = "n" + count++;
    element.dataset.parent = parent.id;
    parent.append(element);
    children.forEach((each) => (each.map ? build(element, each) : element.append(each)));
  };
  let count = 0;
  TREES.forEach((tree) => build(document.body, ["section", [tree]]));
</script>"""


def random_tree(chance, depth):
    children = [
        random_tree(chance, depth - 1) if depth and chance.random() < 0.8 else "\n<t&amp;"
        for _ in range(chance.randint(1, 2))
    ]
    return [chance.choice(TAGS.split()), children]


def ancestors(node):
    while (node := node.parent) is not None and node.tag != "body":
        if node.id:
            yield node.id


async def test_any_tree_that_a_script_builds_is_read_back_in_its_shape(render, site):
    chance = random.Random(1)
    trees = [random_tree(chance, 4) for _ in range(700)]
    expected, count = {}, 0

    def number(tree, above):
        nonlocal count
        name, count = f"n{count}", count + 1
        expected[name] = above
        for child in tree[1]:
            if isinstance(child, list):
                number(child, [name, *above])

    for tree in trees:
        number(["section", [tree]], [])

    rendered = await render(site.publish(document(BUILD.replace("TREES", json.dumps(trees)))))

    nodes = Page(rendered.html).dom.css("body [id]")
    kept = {node.id for node in nodes}
    assert len(kept) == len(nodes) > len(expected) / 2
    for node in nodes:
        shape = [name for name in expected[node.id] if name in kept]
        assert list(ancestors(node)) == shape, node.parent.html


async def test_frames_and_shadow_roots_come_with_their_links_and_looks(render, site, other_site):
    other_site.publish("p{color:rgb(1,2,3)}", "/w/look.css", content_type="text/css")
    other_site.publish(
        document(
            '<p id=framed><a href=next>Next</a><img src=a.png srcset="b,1.png 2x, c.png 3x"></p>',
            head="<link rel=stylesheet href=look.css>",
        ),
        "/w/",
    )
    site.publish(
        document(f"""<p id=outer>Widget: <iframe src={other_site.url}w/></iframe></p>
        <div id=host>9.99</div><script>
          const root = host.attachShadow({{mode: "closed"}}), sheet = new CSSStyleSheet();
          sheet.replaceSync("b {{ padding: 7px }}");
          root.adoptedStyleSheets = [sheet];
          root.innerHTML = "<style>b {{ color: red }}</style><b>Price</b> <slot></slot>";
        </script>""")
    )

    page = Page((await render(site.url)).html)

    widget = f"{other_site.url}w/"
    assert page.select("#outer #framed > a").attributes["href"] == f"{widget}next"
    assert page.select("img").attributes["srcset"] == f"{widget}b,1.png 2x, {widget}c.png 3x"
    assert "color:rgb(1, 2, 3)" in page.select("#framed").attributes["style"]
    assert page.select("#host").text() == "Price 9.99"
    assert {"color:rgb(255, 0, 0)", "padding:7px"} <= set(
        page.select("#host > b").attributes["style"].split(";")
    )
    assert not page.dom.css("style, link")


async def test_rules_that_scripts_made_are_kept(render, site):
    site.publish(
        document("""<style id=made></style><p>Text</p><script>
          made.sheet.insertRule('p::after { content: "</sty' + 'le>" }');
          const sheet = new CSSStyleSheet();
          sheet.replaceSync("p { margin: 3px }");
          document.adoptedStyleSheets = [sheet];
        </script>""")
    )

    rendered = await render(site.url)

    assert [style.text() for style in Page(rendered.html).dom.css("style")] == [
        "p { margin: 3px; }",
        r'p::after { content: "<\/style>"; }',
    ]
    assert "data-pagequilt" not in rendered.html


async def test_what_differs_only_out_of_sight_gives_the_same_bytes(render, site):
    def version(n):
        body = f"<!-- served {n} --><p>Привет</p><script nonce={n}>let token = {n}</script>"
        page = document(body, head="<meta charset=windows-1251>").encode("cp1251")
        return site.publish(page, content_type="text/html")

    first, second = await render(version(1)), await render(version(2))

    assert first.html == second.html
    assert Page(first.html).select("meta").attributes == {"charset": "utf-8"}
    assert first.text == "Привет"


async def test_half_an_emoji_and_very_deep_nesting_are_read(render, site):
    site.publish(
        document("""<script>
          let node = document.body;
          for (let n = 0; n < 1100; n++) node = node.appendChild(document.createElement("span"));
          node.append("😀😀".slice(0, 3));
        </script>""")
    )

    assert (await render(site.url)).text == "😀\ufffd"


async def test_an_empty_frame_takes_no_room(render, site):
    site.publish("<p>Tides</p><iframe style='position:absolute;width:100%;height:0'></iframe>")

    frame = Page((await render(site.url)).html).select("[data-frame]")

    assert ";width:" not in frame.html


async def test_a_frameset_becomes_a_body(render, site):
    site.publish("<a href=/a>Left</a>", "/left")
    site.publish("<a href=/b>Right</a>", "/right")
    site.publish('<frameset cols="*,*"><frame src=/left><frame src=/right></frameset>')

    rendered = await render(site.url)

    assert rendered.text == "Left\nRight"
    assert [a.text() for a in Page(rendered.html).dom.css("body [data-frame] a")] == [
        "Left",
        "Right",
    ]
