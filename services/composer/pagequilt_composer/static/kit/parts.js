// The pieces that screens are laid out from.
import { api } from "./api.js";
import { button, fill, h } from "./dom.js";
import { confirmDialog } from "./forms.js";

export const CLIP_SANDBOX = "allow-same-origin allow-popups allow-popups-to-escape-sandbox";

const TONES = {
  good: ["ok", "current", "active", "finished", "delivered"],
  warn: ["blocked", "missing", "paused", "stale"],
  bad: ["failing", "failed"],
};

export function badge(state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state));
  return h(`span.badge${tone ? `.${tone}` : ""}`, state);
}

export const heading = (title, ...actions) => h("div.heading", h("h1", title), h("div.actions", actions));
export const crumb = (href, label) => h("p.crumb", h("a", { href }, `‹ ${label}`));
export const linkButton = (label, href, kind = "") => h(`a.button${kind}`, { href }, label);
export const hint = (...text) => h("p.faint", text);
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function card(title, actions, ...content) {
  return h("section.card", h("div.heading", h("h2", title), h("div.actions", actions)), content);
}

export function empty(title, explanation, ...actions) {
  return h("div.empty", h("h2", title), h("p", explanation), actions);
}

/** `pairs` are a name and its value. */
export function facts(pairs) {
  return h("dl.facts", pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))));
}

export function row(name, details, ...trailing) {
  return h("li", h("div.about", h("div.name", name), h("div.faint", details)), trailing);
}

/**
 * One of the API's paged lists. `toRow(item, reload)` makes each row.
 * The element has `reload()`, and `loaded` resolves once its first part is shown.
 */
export function listing(path, toRow, whenEmpty, query = {}) {
  const element = h("div");
  let rows;
  async function load(after) {
    const part = await api.get(path, { limit: 50, ...query, after });
    if (!after) rows = h("ul.rows");
    rows.append(...part.items.map((item) => toRow(item, element.reload)));
    const more = part.next && button("Show more", () => load(part.next), ".small");
    fill(element, rows.children.length ? rows : whenEmpty, more);
  }
  element.reload = () => load();
  element.loaded = load().catch((error) => fill(element, h("p.notice.bad", error.message)));
  return element;
}

/** A button that asks first, deletes what is at `path`, and then calls `done`. */
export function deleteButton(label, name, consequence, path, done, kind = ".small") {
  const ask = () => confirmDialog(`${label} ${name}?`, consequence, label, () => api.delete(path));
  return button(label, async () => (await ask()) && done(), `.danger${kind}`);
}
