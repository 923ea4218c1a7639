// A group's rows as a table, laid out like its tile.
import { button, h } from "../kit/dom.js";
import { when } from "../kit/time.js";

const STATES = { pending: "being read", absent: "not found", missing: "missing", stale: "failing", blocked: "blocked", paused: "paused", dropped: "not followed" };

/** `toolsFor(row)` makes the buttons at the end of a row. `fillCell(row, column)` mends an empty cell. */
export function groupTable(label, columns, rows, toolsFor, fillCell) {
  const hasChanges = rows.some((row) => row.is_followed);
  const heading = (sort, title, kind) => h("th", { scope: "col", class: kind, "data-sort": sort }, h("button", { type: "button" }, title));
  const headings = [
    heading("name", "Page"),
    columns.map(({ id, title, kind }) => heading(id, title, kind)),
    hasChanges && heading("changed", "Changed", "changed"),
    h("th.tools", { scope: "col" }, h("span.unseen", "Actions")),
  ];
  const mender = (row, { state }, column) =>
    fillCell && ["absent", "dropped"].includes(state) && button("Choose", () => fillCell(row, column), ".small", { "aria-label": `Choose ${column.title} of ${row.name}` });
  const rowOf = (row) =>
    h(
      "tr",
      h("th", { scope: "row", "data-rank": row.name_rank }, h("a", { href: row.url, dir: "auto", target: "_blank", rel: "noreferrer" }, row.name), noticeOf(row)),
      row.cells.map((cell, n) => cellOf(cell, columns[n], mender(row, cell, columns[n]))),
      hasChanges && h("td.changed", { "data-rank": row.change_rank }, when(row.changed_at, row.state === "current" ? "not yet" : "")),
      h("td.tools", toolsFor(row)),
    );
  return h("table.group", { "aria-label": label }, h("thead", h("tr", headings)), h("tbody", rows.map(rowOf)));
}

function noticeOf({ notice, state, is_followed, source_id }) {
  if (!notice || state === "pending") return null;
  return h("small", notice, " ", is_followed && h("a", { href: `#/sources/${source_id}` }, "See the source"));
}

function cellOf(cell, { kind }, mender) {
  const isAmount = cell.value && cell.value.kind !== "stock";
  const arrow = cell.direction && h("span", { role: "img", "aria-label": cell.direction }, cell.direction === "up" ? "▲ " : "▼ ");
  const change = cell.previous_text && [arrow, "was ", h("bdi", cell.previous_text)];
  const remark = STATES[cell.state] ?? (isAmount && cell.in_stock === false ? "sold out" : cell.value?.kind !== "stock" && change);
  const text = cell.text && h("bdi", cell.component_id ? h("a", { href: `#/components/${cell.component_id}`, title: "Its history" }, cell.text) : cell.text);
  return h("td", { class: `${kind ?? ""} ${cell.state}`, "data-rank": cell.rank }, text, remark && h("small", remark), mender);
}
