"""Taking a source's steps, one by one, for as long as each is sure."""

from http import HTTPStatus

from pagequilt.engine.controls import Unsure
from pagequilt.engine.obstacles import Obstacle
from pagequilt.errors import FetchError, InputError
from pagequilt.records.sources import Source
from pagequilt.records.steps import LearntSteps, Step, with_lessons
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_fetcher.browser.driver import ActionError, Driver
from pagequilt_fetcher.steps.finding import Located, locate


async def replay(runtime: Runtime, source: Source, driver: Driver) -> None:
    known = await with_lessons(runtime.store, source.id, source.steps)
    texts = {step.id: step.text for step in source.read_steps(runtime.keys)}
    steps = list(known)
    try:
        for number, step in enumerate(known, 1):
            if driver.status >= HTTPStatus.BAD_REQUEST:
                return  # the check fails with that status
            if step.secret and not texts[step.id]:
                raise FetchError("step_failed", f"Step {number} lacks its text. Enter it again.")
            found = await _locate(runtime, driver, step)
            if isinstance(found, Obstacle):
                raise FetchError(found.code, found.message)
            if isinstance(found, Located):
                steps[number - 1] = found.step
                try:
                    await _take(driver, step, texts[step.id], found.node)
                    if step.enter:
                        await _press_enter(runtime, driver, found)
                except ActionError as error:
                    raise _stopped(number, found.step, error.reason) from None
            elif not (step.optional and found.is_absent):
                raise _stopped(number, step, found.reason)
    finally:
        if steps != known:
            await runtime.store.put_many([LearntSteps(id=source.id, steps=steps)], overwrite=True)


async def forget_unused_steps(store: Store, source_id: str) -> None:
    source = await store.get(Source, source_id)
    if source is None or not source.steps:
        await store.delete(LearntSteps, source_id)


async def _locate(runtime: Runtime, driver: Driver, step: Step) -> Located | Unsure | Obstacle:
    look = await driver.look()
    try:
        return await runtime.workers.run(locate, look, step)
    except InputError as error:
        return Unsure(str(error).removesuffix("."), is_absent=False)


async def _take(driver: Driver, step: Step, text: str, node: int) -> None:
    if step.do == "click":
        await driver.click(node)
    elif step.do == "select":
        await driver.select(node, text)
    else:
        await driver.type(node, text)
        await driver.settle()


async def _press_enter(runtime: Runtime, driver: Driver, found: Located) -> None:
    """While it settled, the page may have put another field in its place, or gone on by itself."""
    try:
        await driver.press_enter(found.node)
    except ActionError:
        if isinstance(again := await _locate(runtime, driver, found.step), Located):
            await driver.press_enter(again.node)


def _stopped(number: int, step: Step, reason: str) -> FetchError:
    what = f"“{step.label}”" if step.label else step.selector[:80]
    return FetchError(
        "step_failed",
        f"Step {number} ({step.do} {what}) was not taken: {reason}. Nothing else was pressed. "
        "If the page has changed, remove the step and record it again.",
    )
