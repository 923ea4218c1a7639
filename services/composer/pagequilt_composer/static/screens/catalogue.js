// Sources that an administrator offers to everybody.
import { api, session } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, field, formDialog, linesOf, textArea, tick } from "../kit/forms.js";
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
  const path = `/v1/catalogue/${entry.id}`;
  if (!entry.selectors.length) {
    location.hash = `/sources/${(await api.post(`${path}/follow`)).source_id}/pick`;
    return;
  }
  say("Fetching the page…");
  const [{ problem, blocks }, pageField] = await Promise.all([api.post(`${path}/preview`), pageChoice()]);
  say("");
  const offer = ({ selector, title, text, problem }, n) => {
    const box = tick(h("b", title || selector), `block-${n}`, !problem);
    box.firstChild.disabled = Boolean(problem);
    return h("div", box, h("div.faint.offered", problem ? "It is not on the page at present." : text));
  };
  const fields = [problem && h("p.notice", `Its blocks cannot be shown now. ${problem}`), blocks.map(offer), pageField];
  const page = await formDialog(`Follow ${entry.title}`, fields, "Add to page", async (values) => {
    const selectors = blocks.filter((_, n) => values[`block-${n}`]).map(({ selector }) => selector);
    if (!selectors.length) throw new Error("Tick at least one block.");
    const { components } = await api.post(`${path}/follow`, { selectors });
    return placeTiles(values.page, components.map((id) => ({ component_id: id })));
  });
  if (page) location.assign(page.url);
}

function edit(entry) {
  const fields = [
    field("Address", "url", { value: entry.url, required: true }),
    field("Name", "title", { value: entry.title, required: true }),
    field("Description", "description", { value: entry.description }),
    choice("Use a browser", "render", RENDER_MODES, { value: entry.render }),
    textArea("Blocks", "selectors", { value: entry.selectors?.join("\n"), hint: "A CSS selector a line, each tried on the page when you save. With none, users pick their own." }),
  ];
  return formDialog(entry.id ? "Edit the offer" : "Offer a source", fields, "Save", async (values) => {
    const draft = { ...values, selectors: linesOf(values.selectors) };
    const { notice } = await (entry.id ? api.patch(`/v1/catalogue/${entry.id}`, draft) : api.post("/v1/catalogue", draft));
    if (notice) say(`Saved. ${notice}`);
  });
}
