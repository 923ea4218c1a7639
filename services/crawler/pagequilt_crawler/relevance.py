"""How well a text answers a crawl's keywords."""

from collections import Counter
from functools import lru_cache

from pagequilt.crawls.stemming import stemmer_for, stop_words_of
from pagequilt.engine.vectors import words

# The lists of stop words also hold the likes of "fire" and "computer", so only their short
# words are dropped outright.
_SHORT = 3
_STOP_WORD_WEIGHT = 0.25


class Topic:
    def __init__(self, keywords: tuple[str, ...], language: str) -> None:
        self._stem = stemmer_for(language)
        stops, given = stop_words_of(language), words(" ".join(keywords))
        kept = [word for word in given if len(word) > _SHORT or word not in stops] or given
        weights = [_STOP_WORD_WEIGHT if word in stops else 1.0 for word in kept]
        self._weights = dict(zip(self._stem(kept), weights, strict=True))

    def score(self, text: str) -> float:
        """From 0 to 1. Each further mention of a keyword counts for less."""
        counts = Counter(self._stem(words(text.replace("_", " "))))
        found = sum(
            weight * counts[stem] / (counts[stem] + 1) for stem, weight in self._weights.items()
        )
        return found / (sum(self._weights.values()) or 1)


topic_of = lru_cache(maxsize=16)(Topic)
