// What a preview and a report have in common: the states of watches, and a watch's line.
import { button, h } from "../kit/dom.js";

export const TOOLS = { changedetection: "changedetection.io", urlwatch: "urlwatch", opml: "OPML", urls: "a list of addresses" };

// A state's label and tone, with those that need the user first.
const STATES = {
  refused: ["not imported", ".bad"],
  unmatched: ["not found", ".bad"],
  partial: ["in part", ".warn"],
  waiting: ["waiting", ".warn"],
  pending: ["to be checked", ""],
  imported: ["whole", ".good"],
  known: ["already here", ""],
};
const IN_A_PREVIEW = { refused: ["cannot come", ".bad"], pending: ["ready", ".good"], waiting: ["paused", ""] };

const wordsFor = (state, isPreview) => (isPreview && IN_A_PREVIEW[state]) || STATES[state];
export const watchCount = (n) => `${n.toLocaleString("en")} ${n === 1 ? "watch" : "watches"}`;

/** A button for each state that has watches. `choose` gets the state, or null for all. */
export function stateButtons(counts, chosen, choose, isPreview = false) {
  const total = Object.values(counts).reduce((sum, n) => sum + n, 0);
  const one = (state, label, n) =>
    button(`${n.toLocaleString("en")} ${label}`, () => choose(state), ".chip", { "aria-pressed": String(state === chosen), "data-state": state ?? "" });
  const states = Object.keys(STATES).filter((state) => counts[state] || state === chosen);
  return [one(null, "in all", total), states.map((state) => one(state, wordsFor(state, isPreview)[0], counts[state] ?? 0))];
}

export function watchRow(watch, isPreview = false) {
  const [label, tone] = wordsFor(watch.state, isPreview);
  const name = watch.title || watch.url || `Entry ${watch.number}`;
  const line = (lead, items) => items.length > 0 && h("div", h("b", lead), " ", items.join(" · "));
  const details = [
    watch.title && watch.url && h("div", watch.url),
    watch.reason && h("div.reason", watch.reason),
    isPreview ? line("Comes:", [...watch.awaited, ...watch.came]) : [line("Came:", watch.came), line("To come:", watch.awaited)],
    watch.left.map(({ what, why }) => h("div.reason", h("b", "Left out: "), `${what}. ${why}`)),
  ];
  return h(
    "li",
    h("div.about", h("div.name", watch.source_id ? h("a", { href: `#/sources/${watch.source_id}` }, name) : name), h("div.faint", details)),
    watch.state === "unmatched" && h("a.button.small", { href: `#/sources/${watch.source_id}/pick?watch=${watch.id}` }, "Pick it"),
    h(`span.badge${tone}`, label),
  );
}
