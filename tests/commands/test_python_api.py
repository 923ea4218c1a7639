import doctest
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pagequilt
from pagequilt import library
from tests.commands.shop import product, shelf

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "python.md").read_text()


def python(*arguments, cwd=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env={}, capture_output=True, text=True, check=True)


def test_the_manuals_session_runs_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = "\n".join(re.findall(r"(?s)```pycon\n(.*?)```", MANUAL))

    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    )

    assert outcome.attempted > 10 and not outcome.failed


@pytest.mark.parametrize("name", ["watch_with_httpx.py", "scrapy_spider.py"])
def test_the_manual_shows_the_examples_as_they_are(name):
    code = (ROOT / "examples" / name).read_text().rpartition('"""')[2].strip()

    assert f"```python\n{code}\n```" in MANUAL


def test_the_httpx_example_follows_a_price_through_a_redesign(site, tmp_path):
    def run(html):
        arguments = (site.publish(html, "/dune"), ".price", tmp_path / "price.json")
        return python(ROOT / "examples" / "watch_with_httpx.py", *arguments).stdout.strip()

    assert run(product("Dune", "9.99")) == "9.99"
    assert run(product("Dune", "7.49").replace("class=price", "class=cost")) == "7.49"
    assert run(product("Emma", "4.50")) == "Missing: the page is now about Emma"


def test_the_scrapy_example_lists_a_shops_products(site, tmp_path):
    books = [("Dune", 9.99), ("Emma", 4.5), ("It", 7)]
    site.publish(shelf(*books))
    urls = [site.publish(product(name, price), f"/{name.lower()}") for name, price in books]
    spider = ROOT / "examples" / "scrapy_spider.py"
    options = ["-a", f"example={urls[0]}", "-a", "price=.price", "-s", "TELNETCONSOLE_ENABLED=0"]

    python("-m", "scrapy", "runspider", spider, *options, "-o", "found.json", cwd=tmp_path)

    found = json.loads((tmp_path / "found.json").read_text())
    assert sorted((each["name"], each["price"]) for each in found) == books


def test_importing_loads_nothing_until_it_is_used_and_never_a_server():
    script = "import sys, pagequilt; print(*sys.modules); pagequilt.extract; print(*sys.modules)"
    at_first, in_use = (set(line.split()) for line in python("-c", script).stdout.splitlines())

    assert "selectolax" in in_use - at_first
    assert in_use.isdisjoint({"asyncio", "aiohttp", "httpx", "fastapi", "sqlite3"})


def test_every_public_name_is_typed_and_in_the_manual():
    stub = (ROOT / "shared" / "pagequilt" / "__init__.pyi").read_text()

    assert sorted(re.findall(r" as (\w+)", stub)) == sorted(pagequilt.__all__)
    assert pagequilt.__all__ == library.__all__
    assert [name for name in pagequilt.__all__ if f"`{name}" not in MANUAL] == []


def test_a_linked_sheet_decides_what_is_shown():
    html = product("Dune", "9.99").replace(
        "<p class=price>", "<link rel=stylesheet href=/s.css><p class=x>£5.00</p><p class=price>"
    )
    sheets = {"/s.css": ".price {text-decoration: line-through}"}
    page = pagequilt.parse(html, "https://shop.test/dune", stylesheets=sheets)

    assert pagequilt.extract(page)["price"].value == 5


def test_text_and_bytes_in_any_encoding_are_the_same_page():
    html = "<meta charset=windows-1252>" + product("Café", "9.99").partition("</head>")[2]
    pages = [html, html.encode("cp1252"), html.encode("utf-16")]

    assert {pagequilt.extract(each)["name"].value for each in pages} == {"Café"}


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: pagequilt.loads('{"price": 1}'), "not a saved signature"),
        (lambda: pagequilt.extract("https://shop.test/dune"), "This is an address"),
        (lambda: pagequilt.learn("<p>Hello</p>", "h1"), "matches nothing"),
    ],
)
def test_bad_input_names_its_cause(call, complaint):
    with pytest.raises(pagequilt.InputError, match=complaint):
        call()
