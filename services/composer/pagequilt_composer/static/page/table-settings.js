// The settings of a table tile.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { dialog, field, form, sideBySide } from "../kit/forms.js";
import { linkButton } from "../kit/parts.js";

export async function editTable(path, id) {
  const table = (await api.get(path)).tables.find((each) => each.group_id === id);
  const span = (label, name) => field(label, name, { type: "number", min: 1, max: 12, value: table[name], required: true });
  const tablePath = `${path}/tables/${id}`;
  return dialog("Tile settings", (close) => {
    async function check() {
      await api.post(`/v1/groups/${id}/refresh`);
      close();
      say("The pages are being checked, each at its site's pace.");
    }
    return form(
      [
        field("Name", "title", { value: table.own_title, placeholder: table.title }),
        sideBySide(span("Columns", "width"), span("Rows", "height")),
        h(
          "div.actions",
          button("Check now", check, ".small"),
          linkButton("Pages, columns and alerts", `/#/groups/${id}`, ".small"),
          button("Remove tile", () => api.delete(tablePath).then(close), ".small.danger"),
        ),
      ],
      "Save",
      (edit) => api.patch(tablePath, edit).then(close),
      button("Cancel", () => close()),
    );
  });
}
