// Choosing a crawl's fields by clicking them on an example page.
import { api, withQuery } from "../kit/api.js";
import { sourceWhen } from "../kit/checks.js";
import { button, fill, h } from "../kit/dom.js";
import { choice, form } from "../kit/forms.js";
import { crumb, heading, hint } from "../kit/parts.js";
import { freeName } from "../screens/crawl-new.js";
import { finder } from "./finder.js";
import { beside, narrower, wider } from "./moves.js";
import { Stage } from "./stage.js";

const ROWS = [["", "Whichever fits"], ["page", "Each page like this one"], ["item", "Each item of this list"]];

export default async function fieldsScreen({ id, query, signal }) {
  const plan = JSON.parse(query.get("plan"));
  const path = `/v1/sources/${id}`;
  const body = h("div", h("div.empty.waiting", { role: "status" }, h("h2", "Fetching the page…")));
  if (query.has("borrowed")) signal.addEventListener("abort", () => giveBack(path));
  sourceWhen(id, (now) => now.snapshot || now.problem, signal).then(
    (source) => fill(body, source.snapshot ? picker(source, plan, signal) : h("p.notice.bad", source.problem.message)),
    (error) => fill(body, h("p.notice.bad", error.message)),
  );
  return [crumb("#/crawls", "Crawls"), heading("Click the fields for the table"), body];
}

async function giveBack(path) {
  const source = await api.get(path).catch(() => null);
  if (source && !source.pinned) await api.delete(path);
}

function picker({ id, snapshot, rendered }, plan, signal) {
  const stage = new Stage(withQuery(`/v1/sources/${id}/snapshot/page`, { snapshot }), signal);
  const fields = []; // each an element and the input with its name
  const list = h("ul.fields");
  let pointed = null;

  function show() {
    stage.outline({ ticked: fields.map(({ element }) => element) });
    fill(list, fields.length ? fields.map(fieldRow) : h("li", hint("No field yet.")));
  }

  function fieldRow(field) {
    const remove = button("Remove", () => toggle(field.element), ".small");
    function widen() {
      field.element = wider(field.element) ?? field.element;
      show();
    }
    return h("li", field.input, button("Widen", widen, ".small"), remove, h("span.faint", textOf(field.element) || "No text"));
  }

  function toggle(element) {
    if (!element) return;
    const at = fields.findIndex((field) => field.element === element);
    const name = freeName(nameFor(element), new Set(fields.map(({ input }) => input.value)));
    if (at >= 0) fields.splice(at, 1);
    else fields.push({ element, input: h("input", { value: name, required: true, maxlength: 64, "aria-label": "Name of the field" }) });
    show();
  }

  function point(element, reveal) {
    if (reveal && !element?.dataset.pqSelector) return;
    pointed = element;
    if (reveal) stage.reveal(element);
    stage.outline({ pointed: [element] });
  }

  async function start({ rows }) {
    const named = new Map(fields.map(({ input, element }) => [input.value.trim(), element.dataset.pqSelector]));
    if (!named.size) throw new Error("Click at least one field on the page.");
    if (named.size < fields.length) throw new Error("Two fields have the same name.");
    const picked = { like_source: { id, snapshot }, fields: Object.fromEntries(named), each: rows ? rows === "item" : null };
    // The other pages are read as the example was.
    const mode = plan.mode ?? (rendered ? "rendered" : "static");
    location.replace(`#/crawls/${(await api.post("/v1/crawls", { ...plan, ...picked, mode })).id}`);
  }

  const step = (move, argument) => () => point(pointed ? move(pointed, argument) : stage.document.body, true);
  const keys = { ArrowUp: step(wider), ArrowDown: step(narrower), ArrowLeft: step(beside, -1), ArrowRight: step(beside, 1), Enter: () => toggle(pointed) };
  stage.element.onkeydown = (event) => {
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  stage.element.onpointermove = (event) => point(stage.elementAt(event));
  stage.element.onpointerleave = () => point(null);
  stage.element.onclick = (event) => toggle(stage.elementAt(event));
  stage.loaded.then(() => stage.element.classList.add("ready"));
  show();

  return h(
    "div.picker",
    stage.element,
    h(
      "section.card.panel",
      { "aria-label": "Fields" },
      h("h2", "Fields"),
      hint("Each click adds a column. On a list, click the fields of one item."),
      finder(stage, stage.loaded, (element) => point(element, true)),
      form([list, choice("A row for", "rows", ROWS)], "Start the crawl", start),
    ),
  );
}

const textOf = (element) => (element.innerText ?? element.textContent).trim().replace(/\s+/g, " ").slice(0, 120);

function nameFor(element) {
  const before = element.previousElementSibling;
  if (before?.matches("th, dt")) return textOf(before).replace(/:$/, "");
  if (element.closest("h1, h2, h3, h4")) return "name";
  const text = textOf(element);
  if (text.length < 30 && /\p{Sc}/u.test(text)) return "price";
  return element.getAttribute("itemprop") ?? [...element.classList].findLast((name) => /^[a-z]{4,15}$/.test(name)) ?? "field";
}
