"""Finding a step's element in one look at the page. Runs in a worker process."""

from dataclasses import dataclass

from pagequilt.engine.controls import (
    Unsure,
    decode_control,
    find_control,
    is_on_show,
    pick_control,
)
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.step_selectors import matches_of
from pagequilt.engine.obstacles import BOT_CHECK, SIGN_IN_WALL, Obstacle, find_obstacle
from pagequilt.errors import InputError
from pagequilt.records.steps import Step
from pagequilt_fetcher.browser.driver import Look
from pagequilt_fetcher.browser.sight.markup import node_of


@dataclass(frozen=True)
class Located:
    node: int
    step: Step  # with its signature as it is now


def locate(look: Look, step: Step) -> Located | Unsure | Obstacle:
    page = Page(look.html, look.url, rendered=True)
    found = (
        _by_signature(page, step, step.signature) if step.signature else _by_selector(page, step)
    )
    if isinstance(found, Unsure):
        obstacle = find_obstacle(page)
        return obstacle if obstacle and obstacle in (BOT_CHECK, SIGN_IN_WALL) else found
    # The browser's node numbers differ at each visit, so the search above used a copy without them.
    numbered = Page(look.html_with_nodes, look.url, rendered=True)
    return Located(node_of(numbered.outline, found[0]), found[1])


def _by_signature(page: Page, step: Step, signature: str) -> tuple[int, Step] | Unsure:
    found = find_control(page, decode_control(signature), step.do)
    if isinstance(found, Unsure):
        return found
    return found[0], step.model_copy(update={"signature": found[1].encoded()})


def _by_selector(page: Page, step: Step) -> tuple[int, Step] | Unsure:
    outline = page.outline
    nodes = matches_of(page, step.selector)
    if step.nth and step.nth > 1:
        nodes = nodes[step.nth - 1 : step.nth]
    shown = [node for node in nodes if is_on_show(outline, outline.index_of(node))]
    if not shown:
        return Unsure("it is hidden" if nodes else "its selector matches nothing")
    if len(shown) > 1 and not step.nth:
        return Unsure(f"its selector matches {len(shown)} elements", is_absent=False)
    try:
        control = pick_control(page, shown[0], step.do)
    except InputError as error:
        return Unsure(str(error).removesuffix("."), is_absent=False)
    learnt = {"label": control.name, "signature": control.encoded()}
    return outline.index_of(shown[0]), step.model_copy(update=learnt)
