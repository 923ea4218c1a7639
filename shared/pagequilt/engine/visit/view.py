"""From a browser's snapshot to the page as its visitor has it."""

from pagequilt.engine.visit.markup import write_html
from pagequilt.engine.visit.reading import Reading
from pagequilt.engine.visit.rendered import View
from pagequilt.engine.visit.sight import Sight
from pagequilt.engine.visit.snapshot import read_snapshot


def view_of(snapshot: bytes) -> View:
    """The snapshot holds SIGHT_PROPERTIES, or LOOK_PROPERTIES to keep the look of frames too."""
    sight = Sight(read_snapshot(snapshot))
    reading = Reading(sight)
    return View(
        html=write_html(sight),
        title=" ".join(sight.document.title.split()),
        text=reading.text,
        hidden_text=reading.hidden_text,
        links=tuple(reading.links),
    )
