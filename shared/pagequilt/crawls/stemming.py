"""Stems and stop words, by language."""

from collections.abc import Callable
from typing import cast

import Stemmer
import stop_words

from pagequilt.errors import InputError

LANGUAGES = sorted({*Stemmer.algorithms(), *stop_words.AVAILABLE_LANGUAGES})


def read_language(typed: str) -> str:
    """A language by its English name or its code, such as `el` or `pt-BR`."""
    name = typed.strip().lower().partition("-")[0]
    language: str = stop_words.LANGUAGE_MAPPING.get(name, name)
    if language not in LANGUAGES:
        raise InputError(f"There are no word lists for {typed!r}. Try: {', '.join(LANGUAGES)}.")
    return language


def stemmer_for(language: str) -> Callable[[list[str]], list[str]]:
    if language not in Stemmer.algorithms():
        return list
    return cast(Callable[[list[str]], list[str]], Stemmer.Stemmer(language).stemWords)


def stop_words_of(language: str) -> frozenset[str]:
    return frozenset(stop_words.safe_get_stop_words(language))
