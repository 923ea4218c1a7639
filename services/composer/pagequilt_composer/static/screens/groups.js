// All groups.
import { h } from "../kit/dom.js";
import { badge, count, empty, heading, linkButton, listing, row } from "../kit/parts.js";

export default async function groups() {
  const explanation = "Pick a price, or any other block, on one page. Then open the block and choose “Follow this on other pages”. All the pages show as one table, with one alert.";
  const list = listing(
    "/v1/groups",
    (group) =>
      row(
        h("a", { href: `#/groups/${group.id}` }, group.title),
        group.columns.map((column) => column.title).join(", "),
        h("span.faint", count(group.row_count, "page")),
        group.preview_until && badge("preview"),
      ),
    empty("No groups yet", explanation, linkButton("Your sources", "#/sources"), " ", linkButton("Follow a page", "#/add")),
  );
  await list.loaded;
  return [heading("Groups"), h("div.card", list)];
}
