// Two versions side by side, with the items and values that differ marked.
import { api } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { rangesOf } from "../kit/finding.js";
import { CLIP_SANDBOX, count } from "../kit/parts.js";

const COLOURS = { before: "#e5533d", after: "#1fa971" };
const KINDS = { link: "Link: ", image: "Picture: ", state: "State: " };
const ROWS_AT_ONCE = 300;

export async function comparison(componentId, { type, clip, previous_clip: previous }) {
  const path = `/v1/components/${componentId}`;
  const frame = (name, caption) =>
    h("figure", h("figcaption.faint", caption), h("iframe", { src: `${path}/clips/${name}`, title: caption, sandbox: CLIP_SANDBOX }));
  if (!previous || previous === clip) return h("div.pair", frame(clip, type === "component.missing" ? "The last good copy" : "This version"));
  const versions = { from: previous, to: clip };
  // A clip that is too large to mark still has its differences listed.
  const marks = api.get(`${path}/diff/marks`, versions).catch(() => null);
  const differences = await diffOf(`${path}/diff`, versions);
  const pair = h("div.pair", frame(previous, "Before"), frame(clip, "After"));
  const frames = pair.querySelectorAll("iframe");
  Object.keys(COLOURS).forEach((side, n) => (frames[n].onload = async () => markIn(frames[n], (await marks)?.[side] ?? [], COLOURS[side])));
  return h("div.stack", pair, differences);
}

async function diffOf(path, versions) {
  const [rows, more] = [h("div.diff"), h("div")];
  async function load(after) {
    const { items, columns, next } = await api.get(path, { ...versions, after, limit: ROWS_AT_ONCE, context: 1 });
    rows.append(...itemsOf(items).flatMap((lines) => itemRows(lines, columns)));
    fill(more, next && button("Show more differences", () => load(next), ".small"));
  }
  await load();
  return [rows, more];
}

/** The rows, in runs that are each of one item or of none. */
function itemsOf(rows) {
  const runs = [];
  rows.forEach((row, n) => (n && !row.starts_item && row.item === rows[n - 1].item ? runs.at(-1).push(row) : runs.push([row])));
  return runs;
}

const differs = ({ changed }) => changed;

function itemRows(rows, columns) {
  const [{ item, moved }] = rows;
  const isEdited = new Set(rows.map(({ op }) => op)).size > 1 || moved;
  if (!item) return rows.map(diffRow);
  if (!isEdited) return rows.filter(({ kind }) => kind !== "image" || rows.length === 1).map(diffRow);
  if (moved && !rows.some(({ pieces }) => pieces.some(differs))) {
    return rows[0].op === "added" ? [h("div.skipped", `${item} has moved here`)] : [];
  }
  const where = new Set(rows.flatMap((row) => changedColumns(row, columns)));
  return [h("div.item", [item, ...where].join(" · "), moved && " (moved)"), ...rows.map(diffRow)];
}

function changedColumns({ kind, pieces }, columns) {
  const names = [];
  let cell = 0;
  for (const { text, changed } of kind === "text" ? pieces : []) {
    text.split("\t").forEach((part, n) => {
      cell += n > 0;
      if (changed && part.trim()) names.push(columns[cell]);
    });
  }
  return names.filter(Boolean);
}

function diffRow({ op, kind, pieces, lines }) {
  if (op === "skipped") return h("div.skipped", count(lines, "unchanged line"));
  const marked = pieces.map(({ text, changed }) => (changed ? h(op === "added" ? "ins" : "del", text) : text));
  return h(`div.${op}`, op !== "same" && h("span.unseen", op === "added" ? "Now: " : "Before: "), KINDS[kind], marked);
}

/** Outline, in the clip itself, each item that differs, and colour the values that do. */
function markIn(frame, marks, colour) {
  const { contentDocument: clip, contentWindow: view } = frame;
  const block = clip?.querySelector("[data-pq=clip]") ?? clip?.body;
  if (!block || !marks.length) return;
  const elements = [block, ...block.querySelectorAll("*")];
  const words = [];
  for (const { kind, element, text, repeat } of marks) {
    const marked = elements[element];
    if (!marked) continue;
    const set = (name, value) => marked.style.setProperty(name, value, "important");
    if (text) {
      words.push(rangesOf(marked, text)[repeat]);
      continue;
    }
    marked.dataset.pqMark = [marked.dataset.pqMark, kind].filter(Boolean).join(" ");
    if (kind !== "value") {
      set("outline", `2px ${kind === "moved" ? "dashed #888" : `solid ${colour}`}`);
      set("outline-offset", "-2px");
    }
    if (kind !== "changed" && kind !== "moved") set("box-shadow", `inset 0 0 0 100vmax ${colour}4d`);
  }
  const ranges = words.filter(Boolean);
  if (ranges.length && view.CSS.highlights) {
    view.CSS.highlights.set("differs", new view.Highlight(...ranges));
    clip.head.append(Object.assign(clip.createElement("style"), { textContent: `::highlight(differs) { background: ${colour}4d }` }));
  }
  // A value first, since both versions have it. `scrollIntoView` would move the screen around the frame too.
  const first = block.querySelector("[data-pq-mark~=value]") ?? ranges[0] ?? block.querySelector("[data-pq-mark]");
  const box = first?.getBoundingClientRect();
  if (box?.bottom > view.innerHeight) view.scrollBy({ top: box.top - Math.max(0, view.innerHeight - box.height) / 2, behavior: "instant" });
}
