// The picker's search: it marks where the page says something, and Enter takes each place in turn.
import { h } from "../kit/dom.js";
import { rangesOf } from "../kit/finding.js";

const PAUSE_MS = 150; // of typing

/** `take(element)` chooses an element. `sought` is searched for once the stage has `started`. */
export function finder(stage, started, take, sought) {
  const input = h("input", { type: "search", "aria-label": "Find text on the page", placeholder: "Find text on the page", value: sought });
  const count = h("span.faint", { role: "status" });
  let [query, found, at, timer] = ["", [], 0, undefined];

  async function search(step) {
    clearTimeout(timer);
    await started;
    if (query === input.value) at += step;
    else {
      [query, at] = [input.value, 0];
      found = rangesOf(stage.document.body, query).filter((range) => range.getBoundingClientRect().width > 0);
      stage.outline({ found });
    }
    at = found.length && (at + found.length) % found.length;
    count.textContent = query.trim() && (found.length ? `${at + 1} of ${found.length}` : "Not found");
    const holder = found[at]?.commonAncestorContainer;
    const element = (holder?.closest ? holder : holder?.parentElement)?.closest("[data-pq-selector]");
    if (element) take(element);
  }

  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS, 0);
  };
  input.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && search(shiftKey ? -1 : 1));
  if (sought) search(0);
  return h("div.finder", input, count);
}
