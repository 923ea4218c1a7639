"""Made-up text, and how text changes from one day to the next."""

import re
from random import Random

from benchmarks.accuracy.markup import Element
from pagequilt.engine.html.outline import HEADINGS

_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
_HAN = [chr(0x4E00 + 7 * n) for n in range(600)]
_DIGITS = re.compile(r"\d+")


class Writer:
    """Writes in one site's language."""

    def __init__(self, random: Random, vocabulary: list[str] | None = None) -> None:
        self.random = random
        self.space = "" if not vocabulary and random.random() < 0.08 else " "
        self.vocabulary = vocabulary or [
            self.word() for _ in range(random.choice([10, 60, 300, 300]))
        ]
        self.edits = False  # whether text is touched up rather than replaced
        # Some sites fill in a pattern, such as "Story 7 of the day".
        self.pattern = self.words(2, 3) if not vocabulary and random.random() < 0.15 else None

    def word(self) -> str:
        if not self.space:
            return "".join(self.random.choices(_HAN, k=2))
        return "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 4)))

    def words(self, least: int, most: int) -> str:
        random = self.random
        count = random.randint(least, most)
        chosen = (
            random.choice(self.vocabulary) if random.random() < 0.8 else self.word()
            for _ in range(count)
        )
        return self.space.join(chosen).capitalize()

    def name(self) -> str:
        """Of a section, a product or a team."""
        if self.pattern and self.random.random() < 0.5:
            return f"{self.vocabulary[0].capitalize()} {self.random.randint(1, 999)}"
        extra = [self.words(1, 2)] * (self.random.random() < 0.4)
        return self.space.join([self.word().capitalize(), *extra])

    def headline(self) -> str:
        if self.pattern:
            return f"{self.pattern} {self.random.randint(1, 999)}"
        return self.words(3, 9)

    def reword(self, text: str) -> str:
        """Other text of the same kind."""
        if is_value(text) or (self.pattern and text.startswith(self.pattern)):
            return _DIGITS.sub(self._other_number, text)
        if self.edits and len(text) > 16:
            at = self.random.randrange(len(text))
            return f"{text[:at]}{self.word()}{text[at + 4 :]}"
        count = len(text.split()) if self.space else len(text) // 2
        return self.words(max(1, count * 2 // 3), count * 3 // 2 + 1) if count > 2 else self.name()

    def _other_number(self, number: re.Match[str]) -> str:
        size = len(number[0]) + (self.random.random() < 0.1)
        return "".join(self.random.choices("0123456789", k=size))

    def rewrite(self, element: Element) -> None:
        """Change an element's own text, link or picture."""
        element.children = [
            child
            if isinstance(child, Element) or not any(map(str.isalnum, child))
            else self.random.choice(element.choices or [self.reword(child)])
            for child in element.children
        ]
        for name in sorted(element.attributes.keys() & {"href", "src", "data-src"}):
            folder = element.attributes[name].rstrip("/").rpartition("/")[0]
            element.attributes[name] = f"{folder}/{self.random.getrandbits(32):x}"
        for name in sorted(element.attributes.keys() & {"alt", "title", "aria-label"}):
            element.attributes[name] = self.reword(element.attributes[name])

    def pass_a_day(self, root: Element, share: float) -> None:
        """Rewrite about this share of what is volatile."""
        self.edits = self.random.random() < 0.2
        for element in root.walk():
            if element.volatile and self.random.random() < share:
                self.rewrite(element)
        self.edits = False


def is_value(text: str) -> bool:
    return len(text) < 24 and _DIGITS.search(text) is not None


def is_label(text: str) -> bool:
    """Short enough to be a name, which stays, rather than a headline, which changes."""
    longest = 28 if text.isascii() or " " in text else 6
    return len(text.split()) <= 3 and len(text) <= longest and sum(map(str.isalpha, text)) > 1


def guess_what_is_volatile(root: Element, random: Random) -> None:
    """On a real page: numbers, long text and the links and pictures that go with them."""
    for element in root.walk():
        own = " ".join(child for child in element.children if isinstance(child, str))
        if element.tag == "img":
            element.volatile = random.random() < 0.6
        elif element.tag == "a" and not own:
            element.volatile = not is_label(" ".join(element.texts()))
        elif own:
            lasting = 0.95 if is_label(own) and not is_value(own) else 0.1
            heading = element.tag in HEADINGS and len(own.split()) < 6
            element.volatile = not heading and random.random() > lasting
