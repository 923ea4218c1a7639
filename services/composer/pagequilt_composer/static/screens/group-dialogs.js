// Changing a group: its pages, its columns, its tile, and deleting it.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, field, formDialog, infoDialog, renameDialog, tick } from "../kit/forms.js";
import { card, count, deleteButton, hint, linkButton, row } from "../kit/parts.js";
import { pageChoice } from "../kit/placing.js";
import { asExample, exampleInWords, examplesOf, pageForm, tellSkipped } from "./group-fields.js";

const pathOf = ({ id }) => `/v1/groups/${id}`;

export async function addPages(group) {
  const { fields, pagesFrom } = await pageForm();
  const added = await formDialog("Add pages", fields, "Preview", async (values) => api.post(`${pathOf(group)}/rows`, await pagesFrom(values, [["group", group.id]])));
  if (added) await tellSkipped(added);
}

export async function copySettings(group) {
  const rows = group.rows.filter((each) => each.is_followed).map(({ source_id, name }) => [source_id, name]);
  const explanation = "The group's other pages on the same site get this page's cookies, headers, sign-in, steps, proxy, rendering and intervals. They are paused if it is.";
  const copy = ({ source }) => api.post(`${pathOf(group)}/rows/${source}/copy-settings`);
  const copied = await formDialog("Copy settings", [choice("From", "source", rows, { required: true }), hint(explanation)], "Copy", copy);
  if (copied) say(`${count(copied.changed, "page")} changed.`);
}

/** An empty `pageId` stands for a new page. Resolves to the page's address. */
export async function placeTable(group, pageId) {
  const id = pageId || (await api.post("/v1/pages", {})).id;
  await api.post(`/v1/pages/${id}/tables`, { group_id: group.id });
  return `/p/${id}`;
}

export async function addToPage(group) {
  const address = await formDialog("Add to a page", await pageChoice(), "Add", ({ page }) => placeTable(group, page));
  if (address) location.assign(address);
}

/** `what` is the group, or one of its rows. Resolves to true once it is gone. */
export function confirmRemoval(title, label, consequence, path) {
  const fields = [h("p", consequence), tick("Go on following the pages, as separate sources", "keep")];
  return formDialog(title, fields, label, ({ keep }) => api.delete(`${path}?keep_sources=${keep}`));
}

/** Asks for one of a row's blocks that no column shows, and hands `use` its id and the other values. */
async function blockDialog(title, { source_id: sourceId, name, cells }, moreFields, use) {
  const blocks = (await examplesOf(sourceId)).filter(({ id }) => !cells.some((cell) => cell.component_id === id));
  const pick = h("div.actions", linkButton("Pick a block", `#/sources/${sourceId}/pick`, ".small"));
  if (!blocks.length) return infoDialog(title, hint(`First pick the block on the page of ${name}. Then come back here, and choose it.`), pick);
  const fields = [choice(`A block of ${name}`, "block", blocks.map((each, n) => [n, exampleInWords(each)])), pick, moreFields];
  return formDialog(title, fields, "Save", async ({ block, ...values }) => use(await asExample(blocks[block]), values));
}

function addColumn(group) {
  const example = group.rows.find((each) => each.cells.some((cell) => cell.component_id)) ?? group.rows[0];
  const heading = field("Heading", "title", { placeholder: "What the block is" });
  return blockDialog("Add a column", example, heading, (id, { title }) => api.post(`${pathOf(group)}/columns`, { component_id: id, title }));
}

export function fillCell(group, row, column) {
  return blockDialog(`Choose the block for ${column.title}`, row, null, (id) => api.patch(`${pathOf(group)}/rows/${row.source_id}`, { cells: { [column.id]: id } }));
}

export function columnsCard(group, changed) {
  function columnRow({ id, title }) {
    const path = `${pathOf(group)}/columns/${id}`;
    const rename = () => renameDialog("Rename column", title, (title) => api.patch(path, { title })).then(changed);
    const consequence = "The blocks that the group follows for it go, with their history. So do alerts about this column alone.";
    return row(title, null, button("Rename", rename, ".small", { "aria-label": `Rename the column ${title}` }), group.columns.length > 1 && deleteButton("Remove", title, consequence, path, changed));
  }
  const add = group.rows.length > 0 && button("Add a column", () => addColumn(group).then(changed), ".small");
  return card("Columns", add, h("ul.rows", group.columns.map(columnRow)));
}
