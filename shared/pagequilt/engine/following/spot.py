"""A place on a page that could be a block, and what can be said about it."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, finalize

from propcache import cached_property  # functools takes a lock each time, and spots are many

from pagequilt.engine.following.survey import Survey
from pagequilt.engine.html.page import Page

MAX_WRAPPERS = 8  # of one spot whose markup is read

T = TypeVar("T")


class Spot:
    """An element together with the wrappers around and inside it that hold the same content.

    Sites add and drop wrappers freely, so they are judged as one.
    """

    def __init__(self, spots: "Spots", top: int) -> None:
        self.spots, self.survey, self.outline = spots, spots.survey, spots.survey.outline
        self.top = top
        self.end = self.outline.ends[top]
        self.runs = range(self.outline.text_starts[top], self.outline.text_ends[top])
        self.readings: dict[object, Any] = {}

    def overlaps(self, other: "Spot") -> bool:
        return self.top < other.end and other.top < self.end

    @cached_property
    def elements(self) -> list[int]:
        """From the outermost to the innermost."""
        chain = [self.top]
        while True:
            children = self.survey.family(chain[-1])[0] or [chain[-1] + 1]
            if children[0] >= self.end or not self.spots.only_wraps(chain[-1], children[0]):
                return chain
            chain.append(children[0])

    @cached_property
    def wrappers(self) -> list[int]:
        """The elements whose markup is read: of a very long chain, both ends."""
        chain, half = self.elements, MAX_WRAPPERS // 2
        return chain if len(chain) <= MAX_WRAPPERS else chain[:half] + chain[-half:]

    @cached_property
    def parent(self) -> "Spot | None":
        parent = self.outline.parents[self.top]
        return self.spots.at(parent) if parent >= 0 else None

    def ancestors(self, count: int) -> "list[Spot]":
        found: list[Spot] = []
        spot = self.parent
        while spot is not None and len(found) < count:
            found.append(spot)
            spot = spot.parent
        return found

    @cached_property
    def siblings(self) -> list[int]:
        return self.survey.family(self.outline.parents[self.top])[0] if self.top else [0]

    @cached_property
    def twins(self) -> list[int]:
        """Itself and the siblings that look like it."""
        if not self.top:
            return [0]
        by_look = self.survey.family(self.outline.parents[self.top])[1]
        return by_look.get(self.survey.look(self.top), [self.top])

    @cached_property
    def place(self) -> int:
        return bisect_left(self.siblings, self.top)

    def sibling(self, offset: int) -> "Spot | None":
        place = self.place + offset
        if offset > 0 and self.siblings[self.place : self.place + 1] != [self.top]:
            place -= 1  # an empty spot is not among the siblings
        return self.spots.at(self.siblings[place]) if 0 <= place < len(self.siblings) else None

    @cached_property
    def heading(self) -> int | None:
        """The run of its first heading."""
        runs = self.survey.heading_runs
        at = bisect_left(runs, self.runs.start)
        return runs[at] if at < len(runs) and runs[at] < self.runs.stop else None

    @cached_property
    def opening(self) -> int | None:
        """Its first wordy run, or else its first."""
        return next(iter(self.survey.first_wordy(self.runs) or self.runs), None)

    @cached_property
    def title(self) -> int | None:
        """The run that names it: a heading near its start, or else its opening."""
        near = self.heading is not None and self.heading < self.runs.start + 4
        return self.heading if near else self.opening

    @property
    def is_item(self) -> bool:
        """One of several alike, such as a card or a row, whose neighbours say nothing of it."""
        return len(self.twins) > 1 and (len(self.runs) > 1 or self.outline.tags[self.top] == "li")

    @cached_property
    def item(self) -> "Spot | None":
        """The nearest item around it."""
        return next((outer for outer in self.ancestors(4) if outer.is_item), None)

    @cached_property
    def owner(self) -> int | None:
        """The run outside it that says whose it is: for a price, the product's name."""
        survey, inner, fallback = self.survey, self, None
        for outer in self.ancestors(4):
            stop = inner.runs.start
            if outer.heading is not None and outer.heading < stop:
                beside = self.survey.heading_run_before(stop)
                if beside is not None and outer.is_parent_of_run(beside):
                    return beside
            if inner.is_item:
                stop = self.outline.text_starts[inner.twins[0]]
            if outer.heading is not None and outer.heading < stop:
                return outer.heading
            runs = survey.first_wordy(range(outer.runs.start, stop), 3)
            if not inner.is_item:
                runs += survey.first_wordy(range(inner.runs.stop, outer.runs.stop), 3)
            for run in runs:
                if survey.phrase_count(survey.phrases[run]) <= (2 if run < stop else 1):
                    return run
            if fallback is None and outer.runs.start < stop:
                fallback = outer.runs.start
            inner = outer
        return fallback

    def is_parent_of_run(self, run: int) -> bool:
        return self.spots.at(self.outline.text_owners[run]).parent is self

    @cached_property
    def title_peers(self) -> list[int]:
        """The elements of the page that are dressed like the one that holds its opening."""
        if self.opening is None:
            return []
        holders = self.spots.at(self.outline.text_owners[self.opening]).wrappers
        return min(map(self.survey.dressed_like, holders), key=len)

    @cached_property
    def length(self) -> int:
        return self.outline.text_length(self.top)

    @cached_property
    def images(self) -> int:
        return self.outline.count("img", self.top)

    @cached_property
    def is_shown(self) -> bool:
        return self.outline.is_shown(self.elements[-1])


def read_once(read: Callable[[Spot], T]) -> Callable[[Spot], T]:
    """Keep what a function reads off a spot, for as long as the spot."""

    def cached(spot: Spot) -> T:
        if read not in spot.readings:
            spot.readings[read] = read(spot)
        reading: T = spot.readings[read]
        return reading

    return cached


class Spots:
    """The spots of one page, made as they are asked for."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._at: dict[int, Spot] = {}

    def at(self, index: int) -> Spot:
        climbed, parents = [], self.survey.outline.parents
        while index not in self._at:
            if index and self.only_wraps(parents[index], index):
                climbed.append(index)
                index = parents[index]
            else:
                self._at[index] = Spot(self, index)
        spot = self._at[index]
        for inner in climbed:
            self._at[inner] = spot
        return spot

    def forget(self) -> None:
        """Spots refer back here, and that cycle would keep a whole parsed page in memory."""
        for spot in self._at.values():
            spot.readings.clear()
        self._at.clear()

    def only_wraps(self, parent: int, child: int) -> bool:
        outline = self.survey.outline
        starts, ends = outline.text_starts, outline.text_ends
        if starts[parent] != starts[child] or ends[parent] != ends[child]:
            return False
        if child == parent + 1 and outline.ends[parent] == outline.ends[child]:
            return True
        images = outline.count("img", child)
        return images == outline.count("img", parent) and (
            images > 0 or ends[child] > starts[child]
        )


_surveyed: WeakKeyDictionary[Page, Spots] = WeakKeyDictionary()


def spots_of(page: Page) -> Spots:
    """Shared by every signature that is followed on, or sampled from, the page."""
    if page not in _surveyed:
        spots = _surveyed[page] = Spots(Survey(page.outline))
        finalize(page, spots.forget)
    return _surveyed[page]
