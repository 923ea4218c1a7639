// One group: the pages that are being previewed, those that are followed, and its columns.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { addFeed } from "../kit/feeds.js";
import { field, form, renameDialog, sideBySide, tick } from "../kit/forms.js";
import { card, count, crumb, heading, hint } from "../kit/parts.js";
import { pageChoice } from "../kit/placing.js";
import { orderAskedBy, sortTable } from "../kit/sorting.js";
import { addPages, addToPage, columnsCard, confirmRemoval, copySettings, fillCell, placeTable } from "./group-dialogs.js";
import { groupTable } from "./group-table.js";
import { editSubscription } from "./subscription-form.js";

const BUSY_MS = 1000;
const CALM_MS = 15_000;
const KEPT = "Pages that you followed before stay, and so do blocks with a tile or an alert of their own.";

export default async function groupScreen({ id, query, signal, reload }) {
  const path = `/v1/groups/${id}`;
  let group = await api.get(path);
  const progress = h("div", { role: "status" });
  const previewed = sortable((rows) => groupTable("Preview", group.columns, rows, toolsFor));
  const followed = sortable((rows) => groupTable(group.title, group.columns, rows, toolsFor, (row, column) => fillCell(group, row, column).then(update)));
  const total = h("span.faint");

  function toolsFor({ source_id, name, is_followed }) {
    const rowPath = `${path}/rows/${source_id}`;
    const consequence = `If the group added this page, it is no longer checked and its history goes. ${KEPT}`;
    const remove = () => (is_followed && !group.is_preview ? confirmRemoval(`Remove ${name}?`, "Remove", consequence, rowPath) : api.delete(rowPath));
    return button("×", () => remove().then(update), ".icon", { "aria-label": `Remove ${name}`, title: "Remove" });
  }

  function show() {
    const isPreviewed = (row) => group.is_preview || !row.is_followed;
    previewed.show(group.rows.filter(isPreviewed));
    followed.show(group.rows.filter((row) => !isPreviewed(row)));
    total.textContent = count(group.rows.filter((row) => row.is_followed).length, "page");
    fill(progress, progressOf(group.preview));
  }

  let timer;
  function plan() {
    clearTimeout(timer);
    const isBusy = group.rows.some((row) => row.state === "pending");
    if (!signal.aborted) timer = setTimeout(() => (document.hidden ? plan() : update().catch(plan)), isBusy ? BUSY_MS : CALM_MS);
  }
  async function update() {
    const was = group;
    group = await api.get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    if (signal.aborted) return;
    if (!group || (was.preview && !group.preview && !group.is_preview)) return reload();
    if (JSON.stringify(was) !== JSON.stringify(group)) show();
    plan();
  }
  signal.addEventListener("abort", () => clearTimeout(timer));
  show();
  plan();

  const preview = (group.preview || group.is_preview) && (await previewCard(group, query, progress, previewed.element, reload));
  if (group.is_preview) return [crumb("#/groups", "Groups"), heading("Follow this on other pages"), preview];

  async function remove() {
    const consequence = `Its tiles and alerts go, and so do the pages that it added, with their history. ${KEPT}`;
    if (await confirmRemoval(`Delete ${group.title}?`, "Delete", consequence, path)) location.hash = "/groups";
  }
  const check = () => api.post(`${path}/refresh`).then(() => say("The pages are being checked, each at its site's pace."));
  return [
    crumb("#/groups", "Groups"),
    heading(
      group.title,
      button("Add to a page", () => addToPage(group)),
      button("Alert me", async () => (await editSubscription({ group_id: id, name: group.title })) && say("Alert added. It covers every page of the group.")),
      button("Feed", () => addFeed({ name: group.title, group_id: id })),
      button("Rename", async () => (await renameDialog("Rename group", group.title, (title) => api.patch(path, { title }))) && reload()),
      button("Delete", remove, ".danger"),
    ),
    preview,
    card("Pages", [total, button("Check now", check, ".small"), button("Copy settings", () => copySettings(group).then(update), ".small"), button("Add pages", () => addPages(group).then(reload), ".small")], followed.element),
    columnsCard(group, reload),
  ];
}

/** A table that keeps its order when it is drawn again. */
function sortable(draw) {
  let order = {};
  const element = h("div.group-scroll");
  element.onclick = (event) => {
    order = orderAskedBy(event) ?? order;
    if (event.target.closest("thead")) sortTable(element.firstChild, order);
  };
  function show(rows) {
    fill(element, rows.length ? draw(rows) : hint("There are no pages yet."));
    if (rows.length) sortTable(element.firstChild, order);
  }
  return { element, show };
}

function progressOf(preview) {
  if (!preview) return null;
  const { total, pending, found } = preview;
  const read = total - pending;
  if (!pending) return h("p", `Found on ${found} of ${count(total, "new page")}.`);
  return [
    h("p", `Read ${read} of ${count(total, "new page")}, and found on ${found}. Each site is asked at its own pace, and you need not wait.`),
    h("progress", { "aria-label": "Pages read", value: read, max: total }),
  ];
}

async function previewCard(group, query, progress, table, reload) {
  const path = `/v1/groups/${group.id}`;
  async function follow({ title, page, found_only }) {
    await api.post(`${path}/follow`, { found_only });
    if (!group.is_preview) return reload();
    await api.patch(path, { title });
    location.assign(await placeTable(group, page));
  }
  async function discard() {
    await api.delete(`${path}/preview`);
    if (group.is_preview) location.hash = "/groups";
    else reload();
  }
  const naming = group.is_preview && sideBySide(field("Name", "title", { value: group.title, required: true }), await pageChoice(query.get("page")));
  const fields = [naming, tick("Leave out pages that failed or have none of the fields", "found_only")];
  return card("Preview", null, h("div.stack", progress, form(fields, "Follow them all", follow, button("Discard", discard)), table));
}
