"""The pairs of screenshots: a picture for each page, and one document that holds them all."""

from html import escape
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.fidelity.comparing import Pair

HALF = (480, 380)  # pixels for a block, and as many for its tile
CAPTION = 40
PAIRS_ACROSS = 2


def write_sheet(pairs: list[Pair], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    parts = ["<!doctype html><meta charset=utf-8><title>Fidelity</title>"]
    for number, (url, group) in enumerate(groupby(pairs, lambda pair: pair.url), 1):
        _picture_of(list(group)).save(folder / f"{number}.png")
        parts.append(f'<h2>{escape(url)}</h2><img src="{number}.png" alt="Blocks beside tiles">')
    (sheet := folder / "index.html").write_text("\n".join(parts))
    return sheet


def _picture_of(pairs: list[Pair]) -> Image.Image:
    width, height = 2 * HALF[0] + 30, HALF[1] + CAPTION + 10
    rows = -(-len(pairs) // PAIRS_ACROSS)
    picture = Image.new("RGB", (PAIRS_ACROSS * width, rows * height), "#c9ccd1")
    for place, pair in enumerate(pairs):
        left, top = place % PAIRS_ACROSS * width + 5, place // PAIRS_ACROSS * height + 2
        caption = f"{pair.verdict}: {pair.title}\n{'; '.join(pair.faults)[:130]}"
        colour = "black" if pair.verdict == "faithful" else "#b00020"
        ImageDraw.Draw(picture).text((left, top), caption, colour, font_size=14)
        for side, shot in enumerate((pair.block, pair.tile)):
            if shot and shot.width and shot.height:
                start = shot.crop((0, 0, shot.width, min(shot.height, max(shot.width, 700))))
                start.thumbnail(HALF)
                picture.paste(start, (left + side * (HALF[0] + 5), top + CAPTION))
    return picture
