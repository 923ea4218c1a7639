// The dialog that starts a crawl.
import { api, withQuery } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";
import { choice, field, formDialog, linesOf, sideBySide, textArea, tick } from "../kit/forms.js";
import { hint } from "../kit/parts.js";

export const REPEATS = [["", "Never"], ["3600", "Every hour"], ["21600", "Every 6 hours"], ["86400", "Every day"], ["604800", "Every week"]];
const MODES = [["", "Both, if possible"], ["static", "Plain HTTP"], ["rendered", "In a browser"], ["both", "Both, compared"]];
const SCOPES = [["site", "This site"], ["folder", "This folder"], ["subdomains", "With subdomains"], ["any", "Anywhere"]];
const ORDERS = [["", "By keywords, or breadth first"], ["breadth-first", "Breadth first"], ["depth-first", "Depth first"]];
const TABLES = [["", "No table"], ["products", "Products: name, price, stock"], ["click", "Fields that I click"], ["pinned", "Blocks that I follow"]];

export async function newCrawl() {
  const example = h("div.stack");
  const pins = new Map(); // of the chosen source, by the name of their tick

  async function askForFields({ target }) {
    pins.clear();
    // A table needs no report, and checking every picture takes many times as long.
    target.form.elements.check_links.checked = !target.value;
    if (target.value === "pinned") fill(example, await pinnedFields(pins));
    else fill(example, target.value === "click" && field("An example page", "like", { required: true, inputmode: "url", hint: "One product, article or list. You click its fields next." }));
  }

  const fields = [
    field("Start at", "url", { required: true, inputmode: "url", placeholder: "example.com" }),
    sideBySide(choice("Read pages", "mode", MODES), field("Most pages", "max_pages", { type: "number", min: 1, value: 1000, required: true })),
    sideBySide(choice("Make a table of", "table", TABLES, { onchange: askForFields }), choice("Repeat", "repeat", REPEATS)),
    example,
    h(
      "details",
      h("summary", "More options"),
      h(
        "div.stack",
        sideBySide(choice("Stay within", "scope", SCOPES), field("Most links deep", "max_depth", { type: "number", min: 0 })),
        sideBySide(field("Keywords", "keywords", { hint: "Pages about these come first." }), choice("Order", "strategy", ORDERS)),
        sideBySide(textArea("Only URLs that match", "include"), textArea("No URLs that match", "exclude")),
        tick("Check images, scripts, files and anchors", "check_links", true),
        tick("Check links to other sites", "check_outside"),
        tick("Read sitemaps", "sitemaps", true),
        tick("Follow links that a visitor cannot see", "hidden_links", true),
        tick("Fetch images, for offline reading", "images"),
      ),
    ),
  ];
  const next = await formDialog("New crawl", fields, "Start", async ({ table, like, ...values }) => {
    const plan = planOf(values);
    if (table === "click") return fieldPicker(like, plan);
    if (table === "pinned") plan.components = componentsOf(pins, values);
    return `/crawls/${(await api.post("/v1/crawls", { ...plan, products: table === "products" })).id}`;
  });
  if (next) location.hash = next;
}

function planOf({ repeat, ...values }) {
  return {
    ...Object.fromEntries(Object.entries(values).filter(([name]) => !name.startsWith("pin-"))),
    mode: values.mode || null,
    strategy: values.strategy || null,
    keywords: linesOf(values.keywords.replaceAll(",", "\n")),
    include: linesOf(values.include),
    exclude: linesOf(values.exclude),
    repeat_seconds: +repeat || null,
  };
}

/** The example is shown as a source's snapshot. One that is made for that alone is borrowed. */
async function fieldPicker(url, plan) {
  const [known] = (await api.get("/v1/sources", { url, limit: 1 })).items;
  const render = { static: "never", rendered: "always", both: "always" }[plan.mode];
  const source = known ?? (await api.post("/v1/sources", { url, render }));
  return withQuery(`/sources/${source.id}/fields`, { plan: JSON.stringify(plan), borrowed: known ? null : 1 });
}

async function pinnedFields(pins) {
  const sources = (await api.all("/v1/sources")).filter((source) => source.pinned);
  if (!sources.length) return hint("You follow no block yet.");
  const ticks = h("div.stack");
  async function show(id) {
    const found = (await api.get(`/v1/sources/${id}/components`)).items.filter((each) => each.pinned && each.state === "current");
    pins.clear();
    for (const each of found) pins.set(`pin-${each.id}`, each);
    fill(ticks, found.length ? found.map((each) => tick(each.title || "Untitled block", `pin-${each.id}`, true)) : hint("None of its blocks is found just now."));
  }
  await show(sources[0].id);
  const options = sources.map((source) => [source.id, source.title || source.url]);
  return [choice("On pages like", "pin-source", options, { onchange: ({ target }) => show(target.value) }), ticks];
}

function componentsOf(pins, values) {
  const components = new Map();
  for (const [key, pin] of pins) if (values[key]) components.set(freeName(pin.value ? pin.value.kind : pin.title, components), pin.id);
  if (!components.size) throw new Error("Tick at least one block.");
  return Object.fromEntries(components);
}

/** `taken` has the names that are in use. */
export function freeName(wanted, taken) {
  const name = wanted.trim().slice(0, 60) || "field";
  for (let nth = 1; ; nth++) {
    const tried = nth > 1 ? `${name} ${nth}` : name;
    if (!taken.has(tried)) return tried;
  }
}
