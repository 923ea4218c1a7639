from pagequilt.engine.content import compare, difference, read_content
from pagequilt.engine.content.whole_diff import whole_diff
from pagequilt.engine.html.page import Page


def content(html, selector="#block", head=""):
    page = Page(f"{head}<div id=block>{html}</div>", "https://site.test/news/today/")
    return read_content(page, page.select(selector))


def change(old, new):
    return compare(content(old), content(new))


def diff(old, new):
    return whole_diff(new, difference(old, new))


def listing(*names):
    entries = "".join(f"<li><a href='/story/{name}'>Story {name}</a></li>" for name in names)
    return f"<h2>Top stories</h2><ul>{entries}</ul>"


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def titles(items):
    return [item.title for item in items]


def notices(*days):
    link = "<a href=/notices>Changes to the ferry timetable</a>"
    return "<ul>" + "".join(f"<li>{day} March: {link}</li>" for day in days) + "</ul>"
