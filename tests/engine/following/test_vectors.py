import pytest

from pagequilt.engine.html.page import Page
from pagequilt.engine.vectors import content_vector, shared_by, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Größe, 12 €!", ["größe", "12"]),
        ("東京の天気 today", ["東京", "京の", "の天", "天気", "today"]),
        ("晴", ["晴"]),
        ("हिन्दी समाचार", ["हिन्दी", "समाचार"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_the_constant_vector_is_what_every_snapshot_has():
    pages = [Page(f"<h2>Weather</h2>{sky}<img src='/i/map.png?{sky}'>") for sky in ("Sun", "Rain")]
    assert shared_by(content_vector(page.outline, 0) for page in pages) == {
        "weather",
        "img:map.png",
    }
