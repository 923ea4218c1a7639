// Giving a followed block a new pick, without changing what visitors see unasked.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { choice, formDialog } from "../kit/forms.js";

/** `pageId` is the page that the user came from, if any. Resolves to where to go next. */
export async function pickAgain(sourceId, componentId, pageId, { confirms, ...pick }) {
  const pages = await api.all("/v1/pages");
  const here = pages.find(({ id }) => id === pageId);
  const shared = pages.filter((page) => page !== here && page.is_shared && page.components.includes(componentId));
  const after = (id) => here?.url ?? `/#/components/${id}`;

  async function everywhere() {
    await api.patch(`/v1/components/${componentId}`, { ...pick, confirms });
    return after(componentId);
  }

  async function asNewBlock() {
    const { id } = await api.post(`/v1/sources/${sourceId}/components`, pick);
    const swapped = (tile) => (tile.component_id === componentId ? { ...tile, component_id: id } : tile);
    if (here) await api.patch(`/v1/pages/${here.id}`, { tiles: here.tiles.map(swapped) });
    return after(id);
  }

  if (!shared.length) return everywhere();
  const names = shared.map(({ title }) => `“${title}”`).join(", ");
  const options = [
    ["new", here ? `Only on “${here.title}”` : "As a new block, beside the old one"],
    ["everywhere", "Everywhere, for visitors too"],
  ];
  const fields = [
    h("p", `The old block is also on ${names}, which you have shared.`),
    choice("Use the new pick", "where", options, { hint: "Unless you change it everywhere, alerts, feeds and history stay with the old block." }),
  ];
  return formDialog("Visitors see this block", fields, "Use it", ({ where }) => (where === "new" ? asNewBlock() : everywhere()));
}
