"""The ways in which a tile differs from its block."""

from collections import Counter
from dataclasses import dataclass

from PIL import Image

LEAST_CONTRAST = 40  # of 255, between the lightest and darkest pixel where a text stands
SMALLEST_LINE = 8  # pixels


@dataclass(frozen=True)
class Sighting:
    """What `seeing.js` found, and a screenshot in the same coordinates."""

    texts: list[dict]
    pictures: list[dict]
    screenshot: Image.Image

    def words(self, holds=lambda text: True) -> Counter:
        return Counter(word for text in self.texts if holds(text) for word in text["words"])

    def looks(self) -> Counter:
        return Counter((word, text["look"]) for text in self.texts for word in text["words"])

    def contrast(self, part: dict) -> int | None:
        """None for what is past the screenshot's end."""
        left, top, right, bottom = map(round, part["box"])
        right = min(right, self.screenshot.width)
        if bottom > self.screenshot.height or right <= max(left, 0):
            return None
        area = self.screenshot.crop((max(left, 0), max(top, 0), right, bottom))
        return max(lightest - darkest for darkest, lightest in area.getextrema())

    def faint_words(self) -> Counter:
        return self.words(lambda text: self.contrast(text) in range(LEAST_CONTRAST))

    def tiny_words(self) -> Counter:
        return self.words(lambda text: text["box"][3] - text["box"][1] < SMALLEST_LINE)

    def cropped_words(self) -> Counter:
        return self.words(lambda text: text["isCropped"])

    def cropped_pictures(self) -> int:
        return sum(picture["isCropped"] for picture in self.pictures)

    def blank_pictures(self) -> int:
        return sum(self.contrast(picture) == 0 for picture in self.pictures)


def faults_of(site: Sighting, tile: Sighting) -> list[str]:
    """What the site itself crops or shows faintly is not held against the tile."""
    lost, added = site.words() - tile.words(), tile.words() - site.words()
    restyled = Counter(word for word, _ in (site.looks() - tile.looks()).elements()) - lost
    words = {
        "lost": lost,
        "hidden on the site": added,
        "in another colour or weight": restyled,
        "cropped": tile.cropped_words() - site.cropped_words(),
        "unreadable": tile.faint_words() - site.faint_words(),
        "too small": tile.tiny_words() - site.tiny_words(),
    }
    pictures = {
        "lost": len(site.pictures) - len(tile.pictures),
        "added": len(tile.pictures) - len(site.pictures),
        "cropped": tile.cropped_pictures() - site.cropped_pictures(),
        "blank": tile.blank_pictures() - site.blank_pictures(),
    }
    return [
        f"{found.total()} words {fault}: {' '.join(list(found)[:8])[:80]}"
        for fault, found in words.items()
        if found
    ] + [f"{count} pictures {fault}" for fault, count in pictures.items() if count > 0]
