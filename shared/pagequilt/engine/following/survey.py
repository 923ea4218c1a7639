"""Where things are on one page, and how common they are. Everything is worked out on demand."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, repeat
from operator import contains
from zlib import crc32

from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.vectors import image_name, words

PHRASE_LENGTH = 48  # characters of a run of text, link or attribute that identify it

_TITLE_TAGS = HEADINGS | {"caption", "legend", "summary", "dt"}
_LOOKS_ONLY = frozenset(
    {"class", "style", "src", "srcset", "sizes", "href", "width", "height", "d", "loading"}
    | {"align", "valign", "border", "target", "rel", "tabindex", "data-shadow", "data-src"}
)
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_FIRST_UNSPACED = "\u2e80"  # from here on, a character is about a word
_STEM = re.compile(r"[A-Z]?[a-z]{3,}")
_ORIGIN = re.compile(r"(?:https?:)?//(?:www\.)?")

Places = dict[str, list[int]]


def phrase_of(text: str) -> str:
    return " ".join(text.split())[:PHRASE_LENGTH].lower()


def is_wordy(phrase: str) -> bool:
    """Whether it could name something, as a number or a bullet could not."""
    return _TWO_LETTERS.search(phrase) is not None


def is_short(phrase: str) -> bool:
    """Names are short and last; headlines are long and change."""
    return phrase.count(" ") < 3 and len(phrase) <= (28 if phrase[:1] < _FIRST_UNSPACED else 8)


def stems_of(mark: str) -> list[str]:
    """The words in a class or an attribute's value, which outlive hashed suffixes."""
    return [stem.lower() for stem in _STEM.findall(mark.rpartition("=")[2])]


def digest(token: str) -> int:
    return crc32(token.encode())


def _places(tokens: Iterable[tuple[int, str | None]]) -> Places:
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, token in tokens:
        if token:
            places[token].append(place)
    places.default_factory = None
    return places


class Survey:
    """A *phrase* is a run of text, and a *mark* a class (`.lead`) or attribute (`id=top`)."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.phrases = [text[:PHRASE_LENGTH].lower() for text in outline.texts]
        self.runs_of = _places(enumerate(self.phrases))
        self._class_names = [attributes.get("class") for attributes in outline.attributes]
        self._with_classes = _places(compress(enumerate(self._class_names), self._class_names))
        split = {names: tuple([f".{n}" for n in names.split()]) for names in self._with_classes}
        self._split_classes = split
        self.classes = [split[names] if names else () for names in self._class_names]
        self._with_attribute: dict[str, Places] = {}
        self._with_class: Places = {}
        self._marks: dict[int, tuple[str, ...]] = {}
        self._families: dict[int, tuple[list[int], Places]] = {}

    def marks(self, index: int) -> tuple[str, ...]:
        if index not in self._marks:
            self._marks[index] = self.classes[index] + tuple(
                f"{name}={value}"
                for name, value in self.outline.attributes[index].items()
                if value and name not in _LOOKS_ONLY and len(value) <= PHRASE_LENGTH
            )
        return self._marks[index]

    def marked(self, mark: str) -> list[int]:
        """The elements that carry a mark, in document order."""
        if mark.startswith("."):
            if mark not in self._with_class:
                lists = (self._with_classes[names] for names in self.class_lists.get(mark, ()))
                self._with_class[mark] = sorted(index for each in lists for index in each)
            return self._with_class[mark]
        name, _, value = mark.partition("=")
        if name not in self._with_attribute:
            attributes = self.outline.attributes
            having = compress(count(), map(contains, attributes, repeat(name)))
            values = [(index, attributes[index][name]) for index in having]
            self._with_attribute[name] = _places(values)
        return self._with_attribute[name].get(value, [])

    def is_shown(self, run: int) -> bool:
        return self.outline.is_shown(self.outline.text_owners[run])

    def look(self, index: int) -> str:
        """Elements with the same look are look-alikes."""
        return self.outline.tags[index] + "".join(self.classes[index][:1])

    def dressed_like(self, index: int) -> list[int]:
        """The elements with the same classes or, if it has none, the same tag."""
        names = self._class_names[index]
        return self._with_classes[names] if names else self.outline.by_tag[self.outline.tags[index]]

    def family(self, parent: int) -> tuple[list[int], Places]:
        """An element's children that have content, and the same by look."""
        if parent not in self._families:
            outline = self.outline
            children = [
                child
                for child in outline.children(parent)
                if outline.text_ends[child] > outline.text_starts[child]
                or outline.count("img", child)
            ]
            self._families[parent] = children, _places((c, self.look(c)) for c in children)
        return self._families[parent]

    def first_wordy(self, runs: Sequence[int], count: int = 1) -> list[int]:
        found = []
        for run in runs[:24]:
            if is_wordy(self.phrases[run]):
                found.append(run)
                if len(found) == count:
                    break
        return found

    def heading_run_before(self, run: int) -> int | None:
        at = bisect_left(self.heading_runs, run)
        return self.heading_runs[at - 1] if at else None

    def runs_with(self, word: str, limit: int) -> list[int]:
        """The first runs whose text contains a word."""
        runs: list[int] = []
        at = -1
        while len(runs) < limit and (at := self.text.find(word, at + 1)) >= 0:
            runs.append(bisect_right(self._line_ends, at))
        return runs

    def phrase_count(self, phrase: str) -> int:
        return len(self.runs_of.get(phrase, ()))

    def mark_count(self, mark: str) -> int:
        if lists := self.class_lists.get(mark):
            return sum([len(self._with_classes[names]) for names in lists])
        return len(self.marked(mark))

    @cached_property
    def class_lists(self) -> dict[str, list[str]]:
        """For each class, the values of the `class` attributes that have it."""
        lists = defaultdict(list)
        for names, marks in self._split_classes.items():
            for mark in marks:
                lists[mark].append(names)
        return dict(lists)

    @cached_property
    def heading_runs(self) -> list[int]:
        """The first wordy run of each heading, in document order."""
        outline = self.outline
        headings = (index for tag in _TITLE_TAGS for index in outline.tagged(tag))
        spans = (range(outline.text_starts[h], outline.text_ends[h]) for h in headings)
        return sorted({run for span in spans for run in self.first_wordy(span)})

    @cached_property
    def links(self) -> dict[int, str]:
        """Each link's target without its scheme, by element."""
        attributes = self.outline.attributes
        return {a: href for a in self.outline.tagged("a") if (href := attributes[a].get("href"))}

    @cached_property
    def linking_to(self) -> Places:
        return _places([(index, href[-PHRASE_LENGTH:]) for index, href in self.links.items()])

    @cached_property
    def images(self) -> dict[int, str]:
        attributes = self.outline.attributes
        names = ((index, image_name(attributes[index])) for index in self.outline.tagged("img"))
        return {index: name[-PHRASE_LENGTH:] for index, name in names if name}

    @cached_property
    def showing(self) -> Places:
        return _places(self.images.items())

    @cached_property
    def text(self) -> str:
        """The page's runs in lower case, a line each."""
        return "\n".join(self.outline.texts).lower()

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.text.split("\n")))

    @cached_property
    def digests(self) -> set[int]:
        """Of every phrase."""
        return set(map(crc32, map(str.encode, self.runs_of)))

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(words(self.text))

    @cached_property
    def folder_counts(self) -> Counter[str]:
        paths = Counter(href[: href.rfind("/") + 1] for href in self.links.values())
        counts: Counter[str] = Counter()
        for path, links in paths.items():
            for folder in folders_of(path):
                counts[folder] += links
        return counts

    @cached_property
    def stem_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for names, elements in self._with_classes.items():
            for stem in stems_of(names):
                counts[stem] += len(elements)
        return counts


def folders_of(href: str) -> list[str]:
    """The first two folders of a link, and its host: what stays when the stories change."""
    origin = _ORIGIN.match(href)
    *folders, _ = href[origin.end() if origin else 0 :].split("/", 3)
    return [folder[:24] for folder in folders if folder and not folder.isdigit()]
