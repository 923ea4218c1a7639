"""The code that a visitor reads on a product's page, such as its SKU or its ISBN."""

import re

from pagequilt.engine.following.names import vocabulary
from pagequilt.engine.following.names.cards import is_a_card
from pagequilt.engine.following.spot import Spots
from pagequilt.engine.html.outline import Outline

SHOWN = "shown "  # opens such a code, which a declared one cannot be compared with
_FRAMES = frozenset({"nav", "footer", "aside"})
_MOST_MENTIONS = 30
_LABEL = re.compile(rf"(?i)({vocabulary.CODES})(?![^\W\d_])[\s.:：#]*")
_CODE = re.compile(r"(?=[\w./-]*[1-9])[A-Za-z0-9][A-Za-z0-9./_-]{2,38}[A-Za-z0-9](?=$|[,;|]| \W)")


def shown_code(spots: Spots) -> str:
    """Such as "shown sku=A-1234". A label that has several codes names none of them."""
    survey = spots.survey
    texts, found = survey.outline.texts, dict[str, set[str]]()
    labelled = [run for run, text in enumerate(texts) if _LABEL.match(text)]
    for run in labelled[:_MOST_MENTIONS]:
        line = " ".join(texts[run : run + 1 + _is_only_a_label(texts[run])])
        label = _LABEL.match(line)
        code = label and _CODE.match(line, label.end())
        holder = survey.outline.text_owners[run]
        if label and code and survey.is_shown(run) and _is_the_pages(survey.outline, holder):
            found.setdefault(label[1].lower(), set()).add(code[0])
    lone = (f"{SHOWN}{label}={min(codes)}" for label, codes in found.items() if len(codes) == 1)
    return next(lone, "")


def _is_the_pages(outline: Outline, index: int) -> bool:
    around = (each for each in outline.ancestors(index) if not outline.count("h1", each))
    return not any(outline.tags[each] in _FRAMES or is_a_card(outline, each) for each in around)


def _is_only_a_label(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None
