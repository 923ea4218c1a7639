"""Content that comes late, and pages that go elsewhere."""

# ruff: noqa: E501 - a test page reads best unbroken

import asyncio
import time

import pytest

from pagequilt.errors import FetchError
from pagequilt_fetcher.browser import Redirect
from tests.support.site import Answer, document

pytestmark = pytest.mark.asyncio(loop_scope="module")

TALL = '<div style="height:3000px"></div>'
SHOW = "out.append('Arrived')"
LOAD = "fetch('/slow').then(r=>r.text()).then(t=>out.append(t))"
LATE = {
    "timer": f"setTimeout(()=>{SHOW},1500)",
    "timer given as text": f'setTimeout("{SHOW}",500)',
    "countdown": f"let n=8,i=setInterval(()=>{{if(!--n){{clearInterval(i);{SHOW}}}}},150)",
    "chain of sleeps": "(async()=>{for(const _ of [1,2,3])"
    f"await new Promise(r=>setTimeout(r,400));{SHOW}}})()",
    "slow request": LOAD,
    "timer, then request": f"setTimeout(()=>{LOAD},400)",
    "requests in a row": "(async()=>{for(const n of [1,2,3,4])"
    f"await fetch('/slow?'+n).then(r=>r.text());{SHOW}}})()",
    "module": "import('/module.js')",
    "on load": f"onload=()=>{LOAD}",
    "after an answer that is not read": f"fetch('/unread').then(r=>{{window.kept=r;{SHOW}}})",
    "on a drawn frame": f"requestAnimationFrame(()=>requestIdleCallback(()=>{SHOW}))",
    "once it is measured": f"new ResizeObserver(()=>out.textContent||{SHOW}).observe(document.body)",
    "after an animation": f"out.animate({{opacity:[0,1]}},9000).onfinish=()=>{SHOW}",
    "only in the foreground": f"document.hidden||!document.hasFocus()||{SHOW}",
    "worker": "new Worker('/worker.js').onmessage=e=>out.append(e.data)",
    "events": "new EventSource('/events').onmessage=e=>{e.target.close();out.append(e.data)}",
    "after dialogs": f"alert(1);confirm(2);prompt(3);onbeforeunload=()=>'stay';{SHOW}",
    "among polls": f"setInterval(()=>fetch('/slow?t='+Date.now()),100);setTimeout(()=>{SHOW},300)",
    "beside a clock": f"{SHOW};(function t(){{out.title=Date.now();requestAnimationFrame(t)}})()",
    "frame added late": "setTimeout(()=>out.innerHTML='<iframe src=/frame></iframe>',300)",
    "lazy frame": f"out.innerHTML='{TALL * 3}<iframe loading=lazy src=/frame></iframe>'",
    "at the bottom": f"out.innerHTML='{TALL}';let t;addEventListener('scroll',()=>{{clearTimeout(t);"
    f"t=setTimeout(()=>scrollY>2000&&!out.textContent&&{LOAD},200)}})",
    "at the bottom of a box": f"out.style='height:200px;overflow:auto';out.innerHTML='{TALL}';"
    f"out.onscroll=()=>out.scrollTop>2700&&!out.textContent&&{SHOW}",
}


def slowly(request):
    time.sleep(0.4)
    return Answer("Arrived")


def page_with(code):
    return document(f"<div id=out></div><script>{code}</script>")


async def test_late_content_is_waited_for(render, site):
    script = {"content_type": "text/javascript"}
    site.publish(slowly, "/slow")
    site.publish("x" * 3_000_000, "/unread", headers={"Cache-Control": "no-store"})
    site.publish(page_with(LOAD), "/frame")
    site.publish(LOAD, "/module.js", **script)
    site.publish("setTimeout(()=>postMessage('Arrived'),500)", "/worker.js", **script)
    site.publish("data: Arrived\n\n", "/events", content_type="text/event-stream")
    urls = [site.publish(page_with(code), f"/{n}") for n, code in enumerate(LATE.values())]

    pages = await asyncio.gather(*(render(url, session="shared") for url in urls))

    found = {name: (page.text[:7], page.settled) for name, page in zip(LATE, pages, strict=True)}
    assert found == dict.fromkeys(LATE, ("Arrived", True))


async def test_a_figure_that_counts_up_is_read_at_its_end(render, site):
    code = (
        "const start=Date.now();(function count(){const done=Math.min(1,(Date.now()-start)/2500);"
        "out.textContent='$'+Math.round(1250*done);done<1&&requestAnimationFrame(count)})()"
    )

    assert (await render(site.publish(page_with(code)))).text == "$1250"


async def test_endless_scrolling_stops_at_the_same_place_each_time(render, site):
    site.publish('<p style="height:900px">Batch</p>', "/more")
    site.publish(
        document(
            "<div id=out></div><hr id=end><script>new IntersectionObserver(([e])=>e.isIntersecting"
            "&&fetch('/more').then(r=>r.text()).then(t=>out.innerHTML+=t)).observe(end)</script>"
        )
    )

    first, second = await asyncio.gather(render(site.url), render(site.url))

    assert first.text.count("Batch") == 11
    assert first.html == second.html


async def test_every_kind_of_redirect_is_followed_vetted_and_listed(render, site, other_site):
    start = site.redirect("/http", "/meta", status=301)
    site.publish(document("", head="<meta http-equiv=refresh content='1;url=/header'>"), "/meta")
    site.publish("Wait", "/header", headers={"Refresh": "0; url=/script"})
    site.publish(page_with(f"location.replace('{other_site.url}')"), "/script")
    other_site.publish(page_with(f"history.pushState(0,'','/app#/in');{SHOW}"), status=203)
    vetted = []

    async def check_url(url):
        vetted.append(url)

    rendered = await render(start, check_url=check_url)

    assert (rendered.url, rendered.status) == (f"{other_site.url}app#/in", 203)
    assert rendered.redirects == (
        Redirect(start, 301, "http"),
        Redirect(f"{site.url}meta", 200, "refresh"),
        Redirect(f"{site.url}header", 200, "refresh"),
        Redirect(f"{site.url}script", 200, "script"),
    )
    assert vetted == [*(hop.url for hop in rendered.redirects), other_site.url]


async def test_a_navigation_that_is_refused_is_never_requested(render, site):
    site.publish(page_with("location='/private'"))

    async def check_url(url):
        if url.endswith("/private"):
            raise FetchError("robots", "Not allowed.")

    with pytest.raises(FetchError, match="Not allowed"):
        await render(site.url, check_url=check_url)
    assert not site.requests_for("/private")


@pytest.mark.parametrize(
    "head",
    [
        "<meta http-equiv=refresh content=0>",
        "<meta http-equiv=refresh content=5>",
        "<meta http-equiv=refresh content='600;url=/signed-out'>",
        "<script>onload=()=>location.reload()</script>",
        "<script>onload=()=>location='/file'</script>",
        "<script>onload=()=>location='mailto:someone@example.com'</script>",
        "<script>open('/popup')</script>",
    ],
)
async def test_a_page_that_goes_nowhere_is_read_as_it_is(render, site, head):
    site.publish("PK", "/file", content_type="application/zip")
    site.publish(document("Still here", head=head))

    rendered = await render(site.url, session="shared")

    assert (rendered.url, rendered.text, rendered.settled) == (site.url, "Still here", True)
    assert not site.requests_for("/popup")


async def test_fragments_of_one_page_are_each_loaded(render, site):
    site.publish(page_with("out.append(location.hash)"))

    for route in ("#/a", "#/b", "#/b"):
        assert (await render(site.url + route, session="shared")).text == route
