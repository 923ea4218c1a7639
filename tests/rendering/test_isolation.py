"""What a page may reach, and what it may learn of other sources."""

import socket

import pytest

from pagequilt.errors import FetchError
from tests.support.site import document, running_site

pytestmark = pytest.mark.asyncio(loop_scope="module")

REFUSED = "127.0.0.9"  # our own server, outside the networks that these tests allow


async def test_no_kind_of_traffic_gets_past_the_guard(render, site):
    with socket.create_server((REFUSED, 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((REFUSED, 0))
        there, datagrams = (f"{REFUSED}:{each.getsockname()[1]}" for each in (tcp, udp))
        site.redirect("/bounce", f"http://{there}/")
        site.publish(f"fetch('http://{there}/')", "/worker.js", content_type="text/javascript")
        body = f"""
            <link rel=preconnect href=//{there}><link rel=stylesheet href=//{there}/s>
            <img src=//{there}/i><img src=/bounce><iframe src=//{there}/f></iframe>
            <script src=//{there}/j></script><script>
              fetch("//{there}/"); navigator.sendBeacon("//{there}/"); new Worker("/worker.js");
              new WebSocket("ws://{there}/"); new EventSource("//{there}/");
              new WebTransport("https://{datagrams}/");
              const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{datagrams}"}},
                {{urls: "turn:{there}?transport=tcp", username: "u", credential: "c"}}]}});
              peer.createDataChannel("c"); peer.setLocalDescription();
              setTimeout(() => document.body.append("All tried"), 1500);
            </script>"""

        assert (await render(site.publish(document(body)))).text == "All tried"
        for url in (f"http://{there}/", f"{site.url}bounce"):
            with pytest.raises(FetchError, match="PAGEQUILT_ALLOW_NETWORKS"):
                await render(url)

        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


async def test_nothing_is_remembered_outside_a_session(render, site):
    site.publish("", "/cached.js", headers={"Cache-Control": "max-age=999"})
    body = """<script src=/cached.js></script><script>
        document.write(`[${document.cookie}${localStorage.k ?? ""}${name}]`);
        document.cookie = "c=1"; localStorage.k = "k";
        </script>"""
    url, twin = site.publish(body), site.publish(body, "/twin")

    texts = [(await render(url, session=session)).text for session in (None, None, "a", "b", None)]

    assert texts == ["[]"] * 5
    assert len(site.requests_for("/cached.js")) == 5
    assert (await render(twin, session="a")).text == "[c=1k]"
    assert len(site.requests_for("/cached.js")) == 5


async def test_secrets_go_only_to_the_sources_own_origin(render, site, other_site):
    with running_site() as other_port:
        site.redirect("/away", f"{other_site.url}bounced")
        other_site.publish(f"<script>fetch('{site.url}forged')</script>", "/frame")
        site.publish(
            f"""<img src=/own><img src=/away><img src={other_port.url}><img src={other_site.url}>
            <iframe src={other_site.url}frame></iframe>
            <script>fetch("/api", {{method: "POST"}}); document.write(document.cookie)</script>"""
        )
        secrets = {"cookies": "id=s3cret; b=a=b", "headers": {"X-Key": "s3cret", "Host": "x"}}

        rendered = await render(site.url, **secrets)
        await render(f"{site.url}away", **secrets)

    assert rendered.text == "id=s3cret; b=a=b"
    for path in ("/", "/own", "/api"):
        (request,) = site.requests_for(path)
        assert (request.headers["cookie"], request.headers["x-key"]) == (rendered.text, "s3cret")
    assert other_port.requests
    assert len(other_site.requests_for("/bounced")) == 2
    assert "s3cret" not in repr([other_site.requests, other_port.requests])
    assert "s3cret" not in repr(site.requests_for("/forged"))
