// The settings of a personal page and of its tiles.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { addFeed } from "../kit/feeds.js";
import { choice, dialog, field, form, infoDialog, renameDialog, secretDialog, sideBySide } from "../kit/forms.js";
import { deleteButton, hint, linkButton, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";

export async function editPage(path) {
  const { id, title } = await api.get(path);
  return dialog("Page settings", (close) =>
    form(
      [
        field("Name", "title", { value: title, required: true }),
        h(
          "div.actions",
          button("Make an Atom feed", () => addFeed({ name: title, page_id: id }), ".small"),
          deleteButton("Delete", "this page", "Its blocks are still followed, under Sources.", path, () => location.replace("/")),
        ),
      ],
      "Save",
      (edit) => api.patch(path, edit).then(close),
      button("Cancel", () => close()),
    ),
  );
}

export async function editTile(path, id) {
  const page = await api.get(path);
  const tile = page.tiles.find((each) => each.component_id === id);
  const span = (label, name) => field(label, name, { type: "number", min: 1, max: 12, value: tile[name], required: true });
  const { last: value } = await api.get(`/v1/components/${id}/values`, { limit: 1 });
  const styles = [["original", "As on its site"], ["reading", "Clean, for reading"], ["headlines", "Compact headlines, if it is a list"]];
  if (value || tile.style === "value") styles.push(["value", "Its value, with a sparkline"]);
  const tilePath = `${path}/tiles/${id}`;
  return dialog("Tile settings", (close) => {
    async function check() {
      await api.post(`/v1/sources/${tile.source_id}/refresh`);
      close();
      say("The page is being checked.");
    }
    return form(
      [
        field("Name", "title", { value: tile.own_title, placeholder: tile.title }),
        choice("Look", "style", styles, { value: tile.style }),
        sideBySide(span("Columns", "width"), span("Rows", "height")),
        h(
          "div.actions",
          button("Check now", check, ".small"),
          linkButton("History and alerts", `/#/components/${id}`, ".small"),
          linkButton("Follow this on other pages", `/#/groups/new?component=${id}&page=${page.id}`, ".small"),
          linkButton("Pick again", `/#/sources/${tile.source_id}/pick?component=${id}&page=${page.id}`, ".small"),
          button("Remove tile", () => api.delete(tilePath).then(close), ".small.danger"),
        ),
      ],
      "Save",
      (edit) => api.patch(tilePath, edit).then(close),
      button("Cancel", () => close()),
    );
  });
}

export async function sharePage(path) {
  function linkRow(link, reload) {
    const linkPath = `${path}/links/${link.id}`;
    const rename = () => renameDialog("Rename link", link.name, (name) => api.patch(linkPath, { name }));
    return row(
      link.name || "Link",
      ["Made ", when(link.created_at)],
      button("Rename", () => rename().then(reload), ".small"),
      deleteButton("Revoke", "this link", "Whoever has it can no longer see the page.", linkPath, reload),
    );
  }
  const links = listing(`${path}/links`, linkRow, hint("This page is private: it has no links."));
  async function addLink() {
    const { url } = await api.post(`${path}/links`, {});
    await links.reload();
    await secretDialog("Read-only link", "Anyone who has it can see this page, and change nothing.", new URL(url, location).href);
  }
  await links.loaded;
  return infoDialog("Share this page", links, h("div.actions", button("Make a read-only link", addLink)));
}
