"""In each case the link SEEN must be visible and the link UNSEEN must not, in all three outputs."""

# ruff: noqa: E501 - a test page reads best unbroken

import pytest

from pagequilt.engine.html.page import Page
from tests.rendering.browsing import visible_paths
from tests.support.site import document

pytestmark = pytest.mark.asyncio(loop_scope="module")

TALL = '<div style="height:3000px"></div>'
WIDE = "width:3000px;text-align:right"
PICTURE = "data:image/svg+xml,%3Csvg xmlns=%22http://www.w3.org/2000/svg%22 width=%2290%22 height=%2290%22/%3E"
DOT = PICTURE.replace("90", "1")
OVER = "position:absolute;inset:0;background:#246"
SCREEN = "position:fixed;inset:0;background:#fff"
FADE = "<style>.in .f,.f.in{opacity:1;transform:none}.f{opacity:0;transform:translateX(-200vw);transition:9s}</style>"

HIDING_STYLES = [
    "display:none",
    "visibility:collapse",
    "opacity:0.01",
    "filter:opacity(0)",
    "content-visibility:hidden",
    "position:absolute;left:-999em",
    "position:absolute;top:-9999px",
    "position:absolute;right:-9999px",
    "position:fixed;top:200vh",
    "position:fixed;left:100vw",
    "margin-left:-9999px",
    "transform:translateX(-200vw)",
    "transform:scale(0)",
    "scale:0.05",
    "transform:rotateX(90deg)",
    "height:0;overflow:hidden",
    "max-height:0;overflow:auto",
    "height:0;contain:paint",
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(1px,1px,1px,1px)",
    "clip-path:inset(50%)",
    "clip-path:inset(0 100% 0 0)",
    "clip-path:circle(0)",
    "clip-path:polygon(0 0,0 0,0 0)",
    "font-size:0",
    "font-size:2px;width:4px;word-break:break-all",
    "color:transparent",
    "color:#fefefe",
    "color:#123;background:#123",
    "color:oklch(.5 .1 20);background:oklch(.5 .1 20)",
    "text-indent:-9999px",
    "text-indent:100%;white-space:nowrap;overflow:hidden",
]
HARMLESS_STYLES = [
    "opacity:0.4",
    "display:contents;opacity:0",
    "height:0",
    "line-height:0",
    "display:inline;overflow:hidden;width:0",
    "clip:rect(0,0,0,0)",
    "clip-path:inset(0 round 50%)",
    "transform:rotate(180deg)",
    "font-size:8px",
    "color:#ccc",
    "color:#fff;background:#000",
    "color:#fff;text-shadow:0 0 2px #000",
    "color:#fff;background:linear-gradient(red,blue)",
    "color:transparent;background:linear-gradient(red,blue);background-clip:text",
    "position:relative;z-index:-1",
    "position:fixed;bottom:0",
    "position:absolute;left:2000px",
    WIDE,
]
CASES = {
    "closed details": "<details><summary>SEEN</summary>UNSEEN</details>",
    "closed dialog and popover": "<dialog>UNSEEN</dialog><div popover>UNSEEN</div>",
    "hidden undone by CSS": '<p hidden style="display:block">SEEN</p><p hidden=until-found>UNSEEN',
    "visible in hidden": '<p style="visibility:hidden">UNSEEN<b style="visibility:visible">SEEN</b>',
    "skipped until near": f'{TALL}{TALL}<div style="content-visibility:auto"><p>SEEN</p></div>',
    "scroll box": f'<div style="height:60px;overflow:auto">{TALL}SEEN'
    '<p style="margin-left:-999px">UNSEEN</p></div>',
    "scroll box that starts at its end": '<div style="height:60px;overflow:auto;display:flex;'
    'flex-direction:column-reverse"><p style="flex:0 0 900px"></p><p>SEEN</p></div>',
    "scroll box scrolled by script": f'<div id=b style="height:60px;overflow:auto">SEEN{TALL}</div>'
    "<script>b.scrollTop=3000</script>",
    "page scrolled by script": f"SEEN{TALL}<script>scrollTo(0,3000)</script>",
    "cut off": f'<div style="height:60px;overflow:hidden">SEEN{TALL}UNSEEN</div>',
    "escapes a clip": '<div style="height:0;overflow:hidden"><p style="position:absolute">SEEN</div>'
    '<div style="height:0;overflow:hidden;position:relative"><p style="position:absolute">UNSEEN',
    "no sideways scrolling": f'<style>body{{overflow-x:hidden}}</style><p style="{WIDE}">UNSEEN',
    "right to left": '<script>document.dir="rtl"</script>SEEN<p style="width:3000px;text-align:left">'
    'SEEN</p><p style="position:absolute;right:-999px">UNSEEN',
    "no scrolling": f"<style>html{{overflow:hidden}}</style>SEEN{TALL}UNSEEN",
    "dark scheme": "<style>:root{color-scheme:dark}</style>SEEN",
    "dark page": '<style>body{background:#111;color:#111}</style>UNSEEN<p style="color:#fff">SEEN',
    "white on a picture": f"<img src='{PICTURE}' width=400><p style='position:absolute;top:20px;"
    "color:#fff'>SEEN</p><p style='color:#fff'>UNSEEN",
    "covered": f'<div style="position:relative"><p>UNSEEN</p><div style="{OVER}">SEEN</div></div>',
    "covered by a pseudo-element": f'<style>p::after{{content:"";{OVER}}}</style>'
    '<p style="position:relative">UNSEEN',
    "under a tint": f'<div style="position:relative">SEEN<div style="{OVER};opacity:.5"></div></div>',
    "behind a block": '<p style="position:absolute;z-index:-1">UNSEEN</p>'
    '<div style="height:99px;background:#eee"></div>',
    "under a fixed header": f'SEEN{TALL}<div style="{SCREEN};height:90px"></div>',
    "under a curtain": f'UNSEEN{TALL}UNSEEN<div style="{SCREEN}">Closed</div>',
    "under a consent overlay": f"<style>body{{overflow:hidden}}</style>SEEN{TALL}SEEN"
    f'<div style="{SCREEN}"><button>Accept</button></div>',
    "under a modal dialog": f"<style>body{{position:fixed}}::backdrop{{background:#000}}</style>SEEN"
    f"{TALL}SEEN<dialog id=d>SEEN</dialog><script>d.showModal()</script>",
    "fades in": "<style>@keyframes a{to{opacity:1}}</style>"
    '<p style="opacity:0;animation:a 2s 6s forwards">SEEN',
    "blinks": '<style>@keyframes a{0%,99%{opacity:0}}</style><p style="animation:a 99s infinite">SEEN',
    "shown only while in view": f"{FADE}{TALL}<div id=o><p class=f>SEEN</p></div>{TALL}<script>"
    "new IntersectionObserver(([e])=>o.classList.toggle('in',e.isIntersecting)).observe(o)</script>",
    "shown by a scroll handler": f"{FADE}{TALL}<p class=f id=o>SEEN</p>{TALL}<script>onscroll=()=>"
    "o.classList.toggle('in',Math.abs(o.getBoundingClientRect().top-360)<360)</script>",
    "shown by a scroll timeline": "<style>@keyframes a{from{opacity:0}}</style>"
    f'{TALL}<p style="animation:a linear both;animation-timeline:view()">SEEN</p>{TALL}',
    "frames": "<iframe srcdoc='SEEN'></iframe><iframe width=0 height=0 srcdoc='UNSEEN'></iframe>"
    "<iframe style='position:absolute;left:-999px' srcdoc='UNSEEN'></iframe>",
    "shadow root": "<div><template shadowrootmode=closed><style>i{display:none}</style>"
    "<i>UNSEEN</i><slot></slot></template><i>SEEN</i></div>",
    "drawing": "<svg width=300 height=60><text y=20>SEEN</text><text y=40 opacity=0>UNSEEN</text></svg>",
}


def with_links(markup):
    parts = markup.replace("UNSEEN", "\0unseen\0").replace("SEEN", "\0seen\0").split("\0")
    names = [f"{kind}{n}x" for n, kind in enumerate(parts[1::2])]
    parts[1::2] = [f'<a href="/{name}" style="color:inherit">{name}</a> ' for name in names]
    return "".join(parts), set(names)


async def check(render, site, markup):
    body, names = with_links(markup)
    seen = {name for name in names if name.startswith("seen")}
    rendered = await render(site.publish(document(body)), session="shared")

    assert visible_paths(rendered) == seen
    assert set(rendered.text.split()) & names == seen
    assert set(rendered.hidden_text.split()) & names == names - seen
    assert len(rendered.links) == len(names)
    dom = Page(rendered.html).dom
    for node in dom.css("[hidden]")[::-1]:
        node.decompose()
    assert set(dom.body.text(separator=" ").split()) & names == seen


async def test_styles_that_hide(render, site):
    for start in range(0, len(HIDING_STYLES), 8):
        styles = HIDING_STYLES[start : start + 8]
        await check(render, site, "".join(f'<p>SEEN<div style="{s}">UNSEEN</div>' for s in styles))


async def test_styles_that_only_seem_to_hide(render, site):
    markup = "".join(f'<p>-<div style="{style}">SEEN</div>' for style in HARMLESS_STYLES)
    await check(render, site, markup)


@pytest.mark.parametrize("name", CASES)
async def test_layouts(render, site, name):
    await check(render, site, CASES[name])


async def test_links_without_text(render, site):
    body = f"""
        <a href=/picture><img src='{PICTURE}' alt="A picture"></a>
        <a href=/pixel><img src='{DOT}'></a> <a href=/empty></a>
        <a href=/logo style="display:block;text-indent:-999px;background:url('{PICTURE}')">Logo</a>
        <style>.icon::before{{content:"*"}}</style><a href=/icon class=icon aria-label=Star></a>
        <p style="position:relative">Card<a href=/card style="position:absolute;inset:0"></a></p>
        <img src='{PICTURE}' usemap=#shown><img src='{PICTURE}' usemap=#unshown hidden>
        <map name=shown><area href=/area coords=0,0,50,50 alt=North></map>
        <map name=unshown><area href=/lost coords=0,0,50,50></map>
        {TALL}{TALL}<a href=/lazy><img loading=lazy src=/lazy.svg></a>"""
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"/>'
    site.publish(svg, "/lazy.svg", content_type="image/svg+xml")

    rendered = await render(site.publish(document(body)), session="shared", with_styles=False)

    assert visible_paths(rendered) == {"picture", "logo", "icon", "card", "area", "lazy"}
    assert {"A picture", "Logo", "Star", "North"} <= {link.text for link in rendered.links}
    assert rendered.hidden_text == "Logo"


async def test_scripted_links(render, site):
    body = """
        <div onclick="location='/attribute'">One</div>
        <a href="javascript:window.open('/window')">Two</a>
        <p id=listened>Three</p><p id=assigned>Four</p><p data-href=/data>Five</p>
        <p onclick="location='/unseen'" hidden>Six</p><a href=/plain rel=nofollow>Seven</a>
        <p onclick="location='/item/' + id">Computed</p><p data-url=/feed>Inert</p>
        <script>
          listened.addEventListener("click", () => location.assign("/listener"));
          assigned.onclick = () => { window.location.href = "/property" };
        </script>"""

    rendered = await render(site.publish(document(body)), session="shared")

    assert [(k.url.removeprefix(site.url), k.scripted, k.visible) for k in rendered.links] == [
        *((path, True, True) for path in ("attribute", "window", "listener", "property", "data")),
        ("unseen", True, False),
        ("plain", False, True),
    ]
    assert rendered.links[-1].rel == "nofollow"


async def test_text_has_a_line_for_each_block(render, site):
    body = """<h1>Big   <i>news</i>room</h1><table><tr><td>1<td>12</table>a<br>b
        <select><option>Red<option>Blue</select><div hidden><b>x</b> <b>y</b></div>"""

    rendered = await render(site.publish(document(body, title=" The\n title ")), session="shared")

    assert rendered.text.split("\n") == ["Big newsroom", "1", "12", "a", "b", "Red", "Blue"]
    assert (rendered.hidden_text, rendered.title) == ("x y", "The title")
