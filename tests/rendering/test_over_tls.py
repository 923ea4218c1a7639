"""A page that scripts build, served over TLS, through the whole product."""

import ssl

import trustme

from tests.support.browser import require_browser
from tests.support.quilt import quilt_in_process
from tests.support.site import document, running_site

SHELL = document(
    "<div id=app></div>"
    "<script>fetch('/price').then(r => r.text()).then(t => app.innerHTML = t)</script>"
)


async def test_scripted_page_is_followed_with_its_cookies(environment, tmp_path, monkeypatch):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    environment["PAGEQUILT_BROWSER"] = require_browser()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(tls)

    with running_site(tls=tls) as site:
        async with quilt_in_process(environment) as quilt:
            site.publish("<h1>Lantern</h1><p id=price>Costs €12 today</p>", "/price")
            source = await quilt.add_source(site.publish(SHELL), render="auto", cookies="id=7")
            price = await quilt.pin(source, "#price")
            site.publish("<h1>Lantern</h1><p id=price>Costs €9 today</p>", "/price")
            assert (await quilt.refresh(source))["rendered"]
            assert await quilt.text_of(price) == "Costs €9 today"
        assert [each.headers["cookie"] for each in site.requests_for("/price")] == ["id=7"] * 2
