// A version beside the one before it, with the words that differ marked.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { CLIP_SANDBOX, count, hint } from "../kit/parts.js";

export async function comparison(componentId, { type, clip, previous_clip: previous, summary }) {
  const path = `/v1/components/${componentId}`;
  const frame = (name, caption) =>
    h("figure", h("figcaption.faint", caption), h("iframe", { src: `${path}/clips/${name}`, title: caption, sandbox: CLIP_SANDBOX }));
  const title = h("h2", summary);
  if (!previous || previous === clip) {
    return h("div.stack", title, h("div.pair", frame(clip, type === "component.missing" ? "The last good copy" : "This version")));
  }
  const diff = await api.get(`${path}/diff`, { from: previous, to: clip, limit: 1000 });
  const pair = h("div.pair", frame(previous, "Before"), frame(clip, "After"));
  const [before, after] = pair.querySelectorAll("iframe");
  before.onload = () => tint(before, diff.items, "removed", "#ff8a7566");
  after.onload = () => tint(after, diff.items, "added", "#4fd69c66");
  return h("div.stack", title, pair, h("div.diff", diff.items.map(diffRow)), diff.next && hint("The rest of the differences is left out."));
}

function diffRow({ op, kind, pieces, lines }) {
  if (op === "skipped") return h("div.skipped", count(lines, "unchanged line"));
  const marked = pieces.map(({ text, changed }) => (changed ? h(op === "added" ? "ins" : "del", text) : text));
  return h(`div.${op}`, kind !== "text" && `${kind}: `, marked);
}

/** Colour, in the clip itself, the elements that hold a line which came or went. */
function tint(frame, rows, op, colour) {
  const bare = (text) => text.replace(/\s+/g, "");
  const changed = rows.filter((row) => row.op === op && row.kind === "text");
  const lines = new Set(changed.map((row) => bare(row.pieces.map(({ text }) => text).join(""))));
  // From the last to the first, so that the innermost element takes each line.
  for (const element of [...frame.contentDocument.body.querySelectorAll("*")].reverse()) {
    if (lines.delete(bare(element.textContent))) {
      element.style.setProperty("box-shadow", `inset 0 0 0 100vmax ${colour}`, "important");
    }
  }
}
