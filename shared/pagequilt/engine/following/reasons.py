"""Matches and signatures, in plain words."""

from msgspec import Struct

from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.vectors import Kind

SAME = 0.7  # of a clue seen again, from which it is called the same
CHANGED = 0.3  # and under which it is called changed

# In the order in which a person would check them.
_NAMES = {
    "title": "heading",
    "id": "id",
    "owner": "label",
    "words": "text",
    "images": "pictures",
    "folders": "link pattern",
    "marks": "classes",
    "column": "column",
    "shape": "structure",
    "before": "text before it",
    "path": "position",
}
_WORTH_A_WARNING = ("title", "id", "words", "marks", "path")


class Summary(Struct, frozen=True):
    kind: Kind
    samples: int
    learnt: list[str]  # what it is recognised by


def reason_for(signature: Signature, recalls: dict[str, float]) -> str:
    """Such as "same heading and link pattern; classes changed"."""
    names = _names_for(signature)
    same = [name for clue, name in names.items() if recalls[clue] >= SAME][:4]
    changed = [names[c] for c in _WORTH_A_WARNING if c in names and recalls[c] < CHANGED]
    parts = [f"same {_listed(same)}" if same else "partly similar"]
    return "; ".join([*parts, f"{_listed(changed)} changed"] if changed else parts)


def same_name(name: Name) -> str:
    labels = [label for label in name.labels if label.binds] or name.labels[:1]
    return f"same name, {_listed([f'“{label.text}”' for label in labels])}"


def summarise(signature: Signature) -> Summary:
    changes, clues = signature.changes, signature.latest.clues
    change = changes.get("words" if "words" in clues else "images", 0.0)
    keeps_title = "title" in clues and changes.get("title", 0.0) < CHANGED
    kind: Kind = "partly changing"
    if change < 0.05:
        kind = "static"
    elif change > SAME and not keeps_title:
        kind = "wholly changing"
    learnt = [
        f"its {name} “{next(iter(clues[clue]))}”" if clue in ("title", "owner") else f"its {name}"
        for clue, name in _names_for(signature).items()
        if changes.get(clue, 0.0) < CHANGED and clue != "before"
    ]
    if signature.latest.address is not None:
        return Summary("partly changing", signature.samples, ["its address in the data"])
    return Summary(kind, signature.samples, learnt)


def _names_for(signature: Signature) -> dict[str, str]:
    latest = signature.latest
    names = {clue: name for clue, name in _NAMES.items() if clue in latest.clues}
    if latest.measures.get("titled"):
        names.pop("owner", None)
    elif "title" in names and latest.clues.get("text", {}).keys() == latest.clues["title"].keys():
        del names["title"]  # it is all of the text
    elif "title" in names:
        names["title"] = "first words"
    if latest.clues.get("marks", {}).keys() == latest.clues.get("id", {}).keys():
        names.pop("marks", None)
    return names


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
