"""Installed outside the checkout, `pagequilt serve` does the main job."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.quilt import Process, Quilt, client_for
from tests.support.site import document

CHECKOUT = Path(__file__).parents[2]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("the source is not in a git repository")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("distribution", [wheel, git_url])
async def test_installed_product_follows_a_block(
    distribution, environment, site, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(os.environ, "PYTHONPATH", raising=False)
    uv("venv", "--python", sys.executable, "venv")
    pins = CHECKOUT / "requirements" / "run.txt"
    uv("pip", "install", "--python", "venv", "--constraint", pins, distribution(tmp_path))

    def page(price):
        css = '<link rel=stylesheet href="/a.css">'
        return document(f"<h1>Shop</h1><section><h2>Lantern</h2><p>{price}</p></section>", head=css)

    site.publish("p { color: teal }", "/a.css", content_type="text/css")
    server = Process(["serve"], environment, tmp_path / "serve.log", program=["venv/bin/pagequilt"])
    server.start()
    try:
        async with client_for(environment) as api:
            quilt = Quilt(api)
            await quilt.until_ready()
            source = await quilt.add_source(site.publish(page("€12")))
            offered = (await quilt.get(f"/v1/sources/{source}/components"))["items"]
            lantern = next(each["id"] for each in offered if each["title"] == "Lantern")
            personal = await quilt.post("/v1/pages", {"components": [lantern]})
            site.publish(page("€9"))
            await quilt.refresh(source)

            tile_url = (await quilt.component(lantern))["tile_url"]
            for path, text in [(personal["url"], "€9"), (tile_url, "€9"), ("/", "app.js")]:
                assert text in (await api.get(path)).text
            assert (await api.get("/static/picker/screen.js")).is_success
            assert [event["type"] for event in await quilt.events(source)] == ["component.updated"]
    finally:
        server.stop()
        print(server.log.read_text())
