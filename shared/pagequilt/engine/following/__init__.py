"""Finding a picked block again in later snapshots."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from selectolax.lexbor import LexborNode

from pagequilt.engine.page import Page
from pagequilt.engine.vectors import content_vector


class Sample(Struct, frozen=True):
    selector: str
    tag: str
    words: list[str]
    confirmed: bool = False


class Signature(Struct, frozen=True):
    latest: Sample
    samples: int


class Summary(Struct, frozen=True):
    kind: str
    samples: int
    learnt: list[str]


@dataclass(frozen=True)
class Candidate:
    node: LexborNode
    confidence: float
    reason: str


@dataclass(frozen=True)
class Found:
    node: LexborNode
    confidence: float
    reason: str
    sample: Sample | None = None


@dataclass(frozen=True)
class Missing:
    confidence: float
    reason: str
    candidates: tuple[Candidate, ...] = ()


def sample_of(page: Page, node: LexborNode, *, confirmed: bool = False) -> Sample:
    words = content_vector(page.outline, page.outline.index_of(node))
    return Sample(page.selector_of(node), node.tag or "", sorted(words)[:200], confirmed)


def learn(signature: Signature | None, sample: Sample) -> Signature:
    return Signature(sample, signature.samples + 1 if signature else 1)


def summarise(signature: Signature) -> Summary:
    return Summary("partly changing", signature.samples, ["its words and its place"])


def follow(
    page: Page, signatures: Sequence[Signature], *, learning: bool = True
) -> list[Found | Missing]:
    return [_locate(page, signature.latest, learning) for signature in signatures]


def track(
    training: Sequence[Page], selectors: Sequence[str], later: "Iterable[Page]"
) -> "Iterator[tuple[Page, list[Found | Missing]]]":
    last = training[-1]
    signatures = [learn(None, sample_of(last, last.select(each))) for each in selectors]
    for page in later:
        yield page, follow(page, signatures)


def _locate(page: Page, sample: Sample, learning: bool) -> Found | Missing:
    known, placed = set(sample.words), {node.mem_id for node in page.dom.css(sample.selector)}
    ranked = []
    for index in page.outline.tagged(sample.tag):
        node, words = page.outline.nodes[index], content_vector(page.outline, index)
        overlap = len(known & words) / max(1, len(known | words))
        ranked.append(Candidate(node, 0.7 * overlap + 0.3 * (node.mem_id in placed), "similar"))
    ranked.sort(key=lambda candidate: -candidate.confidence)
    if not ranked or ranked[0].confidence < 0.3:
        return Missing(0.0, "nothing similar", tuple(ranked[:3]))
    best = ranked[0]
    fresh = sample_of(page, best.node) if learning and best.confidence > 0.6 else None
    return Found(best.node, best.confidence, "similar words", None if fresh == sample else fresh)
