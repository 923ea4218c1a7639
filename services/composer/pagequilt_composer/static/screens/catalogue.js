// Sources that an administrator offers to everybody.
import { api, session } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { choice, field, formDialog, linesOf, textArea } from "../kit/forms.js";
import { deleteButton, empty, heading, listing, row } from "../kit/parts.js";
import { pageChoice, placeTiles } from "../kit/placing.js";
import { RENDER_MODES } from "./source-settings.js";

export default async function catalogue() {
  const { is_admin: isAdmin } = session.user;
  const explanation = isAdmin ? "Offer pages here, and every user can follow them with a click." : "An administrator can offer pages here.";
  const list = listing(
    "/v1/catalogue",
    (entry, reload) =>
      row(
        entry.title || entry.url,
        [h("div", entry.description), entry.url],
        button("Follow", () => follow(entry), ".small.primary"),
        isAdmin && button("Edit", async () => (await edit(entry)) && reload(), ".small"),
        isAdmin && deleteButton("Delete", entry.title, "Those who follow it keep their sources.", `/v1/catalogue/${entry.id}`, reload),
      ),
    empty("The catalogue is empty", explanation),
  );
  await list.loaded;
  const offer = isAdmin && button("Offer a source", async () => (await edit({})) && list.reload(), ".primary");
  return [heading("Catalogue", offer), h("div.card", list)];
}

async function follow(entry) {
  const start = () => api.post(`/v1/catalogue/${entry.id}/follow`);
  if (!entry.selectors.length) {
    location.hash = `/sources/${(await start()).source_id}/pick`;
    return;
  }
  const page = await formDialog(`Follow ${entry.title}`, await pageChoice(), "Add to page", async ({ page }) =>
    placeTiles(page, (await start()).components.map((id) => ({ component_id: id }))),
  );
  if (page) location.assign(page.url);
}

function edit(entry) {
  const fields = [
    field("Address", "url", { value: entry.url, required: true }),
    field("Name", "title", { value: entry.title, required: true }),
    field("Description", "description", { value: entry.description }),
    choice("Use a browser", "render", RENDER_MODES, { value: entry.render }),
    textArea("Blocks", "selectors", { value: entry.selectors?.join("\n"), hint: "A CSS selector a line. With none, users pick their own." }),
  ];
  return formDialog(entry.id ? "Edit the offer" : "Offer a source", fields, "Save", (values) => {
    const draft = { ...values, selectors: linesOf(values.selectors) };
    return entry.id ? api.patch(`/v1/catalogue/${entry.id}`, draft) : api.post("/v1/catalogue", draft);
  });
}
