"""The few spots of a page that are worth a close look."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import chain, islice
from math import expm1, log1p

from pagequilt.engine.following.signature import Signature, Tokens
from pagequilt.engine.following.spot import Spot, Spots

MAX_CANDIDATES = 10  # more gained under 0.3%
MIN_VOTES = 0.2  # of the leader's; a spot with fewer is neither the block nor a rival to it
MAX_PLACES = 8  # a token found more often than this points nowhere
MAX_TITLE_PLACES = 24  # but a section's name is often in menus and teasers too
MAX_CLIMB = 10  # spots above a clue that may be the block


def candidates_for(signature: Signature, spots: Spots) -> list[Spot]:
    search = _Search(signature, spots)
    search.by_content()
    search.by_markup()
    search.by_surroundings()
    search.by_route()
    return search.best()


class _Search:
    """Each clue votes for the spots that it points at."""

    def __init__(self, signature: Signature, spots: Spots) -> None:
        self.spots, self.survey, self.outline = spots, spots.survey, spots.survey.outline
        self.latest, self.anchor = signature.latest, signature.anchor
        self.runs = self.latest.measures["runs"]
        self.most_runs = 25 * expm1(self.runs) + 10
        self.climbed: dict[int, list[Spot]] = {}
        self.votes: defaultdict[Spot, float] = defaultdict(float)

    def clue(self, name: str) -> Tokens:
        return self.anchor.get(name, {}) | self.latest.clues.get(name, {})

    def fit(self, spot: Spot) -> float:
        """1 for a spot of the block's size, less for any other."""
        return 1 / (1 + abs(log1p(len(spot.runs)) - self.runs))

    def climb(self, index: int) -> list[Spot]:
        """The spots around an element, until they are far too large."""
        if index not in self.climbed:
            around = self.climbed[index] = []
            spot: Spot | None = self.spots.at(index)
            while spot and len(spot.runs) <= self.most_runs and len(around) < MAX_CLIMB:
                around.append(spot)
                spot = spot.parent
        return self.climbed[index]

    def vote(self, scores: dict[Spot, float], count: int, weight: float) -> None:
        ranked = nlargest(count, scores, key=lambda spot: scores[spot] * self.fit(spot))
        for rank, spot in enumerate(ranked):
            self.votes[spot] += weight / (1 + rank / 2)

    def holding(self, tokens: Iterable[tuple[float, list[int]]]) -> dict[Spot, float]:
        """How much of the tokens, given as strength and places, each spot holds."""
        scores: defaultdict[Spot, float] = defaultdict(float)
        for strength, places in islice((t for t in tokens if 0 < len(t[1]) <= MAX_PLACES), 20):
            share = strength * strength / len(places) ** 0.5
            for spot in dict.fromkeys(chain.from_iterable(map(self.climb, places))):
                scores[spot] += share
        return scores

    def phrase_places(self, name: str) -> Iterator[tuple[float, list[int]]]:
        owners = self.outline.text_owners
        for phrase, strength in self.clue(name).items():
            runs = self.survey.runs_of.get(phrase, [])
            yield strength, [owners[run] for run in runs[: MAX_PLACES + 1]]

    def word_places(self, name: str, count: int) -> Iterator[tuple[float, list[int]]]:
        for word, strength in islice(self.latest.clues.get(name, {}).items(), count):
            runs = self.survey.runs_with(word, MAX_PLACES + 1) if len(word) > 1 else []
            yield strength, [self.outline.text_owners[run] for run in runs]

    def opening_with(self, titles: Tokens) -> dict[Spot, float]:
        """The spots that start with a title. Further down it would be a mere mention."""
        scores: defaultdict[Spot, float] = defaultdict(float)
        for title, strength in titles.items():
            for run in self.survey.runs_of.get(title, [])[:MAX_TITLE_PLACES]:
                for spot in self.climb(self.outline.text_owners[run]):
                    if run - spot.runs.start > 4:
                        break
                    scores[spot] += strength * (1.5 if run == spot.opening else 1)
        return scores

    def by_content(self) -> None:
        survey = self.survey
        titles = self.clue("title") | self.clue("opening")
        titled = self.opening_with(titles) or self.holding(self.word_places("title words", 3))
        self.vote(titled, 7, 2.0)
        self.vote(self.holding(self.phrase_places("text")), 4, 1.5)
        self.vote(self.holding(self.phrase_places("labels")), 2, 0.8)
        self.vote(self.holding(self.word_places("words", 10)), 3, 1.0)
        links = ((s, survey.linking_to.get(t, [])) for t, s in self.clue("links").items())
        self.vote(self.holding(links), 3, 1.0)
        images = ((s, survey.showing.get(t, [])) for t, s in self.clue("images").items())
        self.vote(self.holding(images), 2, 1.0)

    def by_markup(self) -> None:
        marked, scores = self.survey.marked, defaultdict[Spot, float](float)
        present = (pair for pair in self.latest.clues.get("marks", {}).items() if marked(pair[0]))
        for mark, strength in islice(present, 6):
            places = marked(mark)
            for index in self.nearest(places, self.expected_index(), MAX_PLACES // 2):
                scores[self.spots.at(index)] += strength / len(places)
        self.vote(scores, 4, 1.5)
        inner = islice(self.clue("inner marks").items(), 8)
        self.vote(self.holding((strength, marked(mark)) for mark, strength in inner), 2, 0.8)
        for mark in islice(self.clue("outer marks"), 2):
            if len(places := marked(mark)) == 1:
                self.vote_for_look_alikes(places[0], 0.6)

    def by_surroundings(self) -> None:
        outline = self.outline
        following, preceding = defaultdict[Spot, float](float), defaultdict[Spot, float](float)
        for run in self.landmarks("just before", "heading before"):
            for after in range(run + 1, min(run + 3, len(outline.texts))):
                for spot in self.climb(outline.text_owners[after]):
                    if spot.runs.start > run:
                        following[spot] += 1 / (spot.runs.start - run)
        for run in self.landmarks("just after", "next"):
            for spot in self.climb(outline.text_owners[max(0, run - 1)]):
                if spot.runs.stop <= run:
                    preceding[spot] += 1
        self.vote(following, 3, 1.0)
        self.vote(preceding, 2, 0.8)
        for name, offset in (("previous", 1), ("next", -1)):
            for run in self.landmarks(name):
                around = (s for s in self.climb(outline.text_owners[run]) if s.title == run)
                beside = (spot.sibling(offset) for spot in around)
                self.vote({spot: 1.0 for spot in beside if spot}, 1, 0.8)
        for run in self.landmarks("owner", "item"):
            self.vote_for_look_alikes(outline.text_owners[run], 1.0)
            for spot in self.climb(outline.text_owners[run])[:3]:
                self.vote_for_place_in(spot)

    def by_route(self) -> None:
        index = 0
        for step in self.latest.route:
            index = next(islice(self.outline.children(index), step.place, None), index)
        self.votes[self.spots.at(index)] += 2.0
        self.vote_for_look_alikes(self.expected_index(), 0.5)

    def landmarks(self, *names: str) -> list[int]:
        phrases = dict.fromkeys(phrase for name in names for phrase in self.clue(name))
        found = (self.survey.runs_of.get(phrase, []) for phrase in phrases)
        return [run for runs in found if len(runs) <= 3 for run in runs]

    def vote_for_look_alikes(self, near: int, weight: float) -> None:
        marks = (mark for mark in self.clue("marks") if mark in self.latest.own_marks)
        places = next(filter(None, map(self.survey.marked, marks)), None)
        nearest = self.nearest(places or self.outline.tagged(self.latest.tag), near, 2)
        scores = {self.spots.at(index): 1.0 if index >= near else 0.7 for index in nearest}
        self.vote(scores, 3, weight)

    def vote_for_place_in(self, parent: Spot) -> None:
        """The child in the block's old place, counted from either end, as in a table row."""
        children, measures = self.survey.family(parent.elements[-1])[0], self.latest.measures
        for place in (
            round(expm1(measures["siblings before"])),
            len(children) - 1 - round(expm1(measures["siblings after"])),
        ):
            if 0 <= place < len(children):
                spot = self.spots.at(children[place])
                self.votes[spot] += 0.5 * self.fit(spot)

    def expected_index(self) -> int:
        owners = self.outline.text_owners
        run = round(self.latest.measures["position"] / 3 * len(owners))
        return owners[min(run, len(owners) - 1)] if owners else 0

    @staticmethod
    def nearest(places: list[int], centre: int, count: int) -> list[int]:
        at = min(max(count, bisect_left(places, centre)), max(count, len(places) - count))
        return places[at - count : at + count]

    def best(self) -> list[Spot]:
        ranked = nlargest(MAX_CANDIDATES, self.votes, key=self.votes.__getitem__)
        return [spot for spot in ranked if self.votes[spot] >= MIN_VOTES * self.votes[ranked[0]]]
