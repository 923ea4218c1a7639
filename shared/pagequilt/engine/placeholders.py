"""Recognising "Loading…", whether it stands in for a block or for a whole page."""

import re
from collections.abc import Callable
from functools import cache

_MAX_LENGTH = 200  # characters
_PHRASES = (
    r"(?:(?:the )?(?:page|app|content|data) (?:is )?)?loading"
    r"(?: (?:the |your )?(?:page|app|application|content|data|results|dashboard))?",
    r"please wait, one moment(?: please)?, initiali[sz]ing, redirecting, lädt, laden",
    r"(?:(?:seite|inhalt) )?wird geladen, bitte warten, chargement(?: en cours)?",
    r"veuillez patienter, cargando, por favor, espere, caricamento(?: in corso)?",
    r"attendere(?: prego)?, carregando, a carregar, aguarde, bezig met laden, even geduld",
    r"ładowanie, wczytywanie, yükleniyor, laddar, načítání, (?:ид[её]т )?загрузка",
    r"подождите, пожалуйста, завантаження, φόρτωση, 読み込み中(?:です)?, 読み込んでいます",
    r"ロード中, (?:正在)?加载中?, 載入中, 请稍[候后等], 로딩 ?중, 불러오는 중",
    r"جار[يٍ]? التحميل, लोड हो रहा है, memuat, đang tải",
)


def is_placeholder(passage: str) -> bool:
    """Whether a passage says nothing but that it is loading. "Loading bay closed" is content."""
    return len(passage) <= _MAX_LENGTH and bool(_placeholder().fullmatch(passage.lower()))


def is_still_loading(text: str, was_shown: Callable[[str], bool]) -> bool:
    """Whether a block has given up its content for "Loading…", keeping at most its heading.

    `was_shown` says whether the block had a line before. If it had this one, or the dots are
    missing, the word may be the status of a ship or a job.
    """
    if len(text) > _MAX_LENGTH or not text.endswith(("…", "...")):
        return False
    lines = text.splitlines()
    return all(is_placeholder(line) and not was_shown(line) for line in lines[1:] or lines)


@cache
def _placeholder() -> re.Pattern[str]:
    """Slow to compile, and most checks never need it."""
    phrases = "|".join(each.strip() for group in _PHRASES for each in group.split(","))
    return re.compile(rf"\W*(?:(?:{phrases})\W*)+(?:\d+ ?%)?")
