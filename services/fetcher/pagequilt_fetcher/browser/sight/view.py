"""From a browser's snapshot to the page as its visitor has it."""

from pagequilt.web.rendered import View
from pagequilt_fetcher.browser.sight.markup import write_html
from pagequilt_fetcher.browser.sight.reading import Reading
from pagequilt_fetcher.browser.sight.sight import Sight
from pagequilt_fetcher.browser.sight.snapshot import read_snapshot


def view_of(snapshot: bytes) -> View:
    """The snapshot holds SIGHT_PROPERTIES, or INLINED_PROPERTIES to keep frames' styles too."""
    sight = Sight(read_snapshot(snapshot))
    reading = Reading(sight)
    return View(
        html=write_html(sight),
        title=" ".join(sight.document.title.split()),
        text=reading.text,
        hidden_text=reading.hidden_text,
        links=tuple(reading.links),
    )
