// All sources, with their health.
import { h } from "../kit/dom.js";
import { badge, count, empty, heading, linkButton, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";

export default async function sources() {
  const list = listing(
    "/v1/sources",
    (source) =>
      row(
        h("a", { href: `#/sources/${source.id}` }, source.title || source.url),
        [h("div", source.url), source.problem?.message],
        h("span.faint", count(source.pinned, "block"), " · checked ", when(source.checked_at)),
        source.missing > 0 && h("span.badge.warn", `${source.missing} missing`),
        badge(source.state),
      ),
    empty("No sources yet", "A source is a web page that pagequilt checks for you.", linkButton("Follow a page", "#/add")),
  );
  await list.loaded;
  return [heading("Sources", linkButton("Add a source", "#/add", ".primary")), h("div.card", list)];
}
