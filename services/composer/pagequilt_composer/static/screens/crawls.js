// All crawls, and the dialog that starts one.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { choice, field, formDialog, linesOf, sideBySide, textArea, tick } from "../kit/forms.js";
import { badge, count, empty, heading, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";

export default async function crawls() {
  const list = listing(
    "/v1/crawls",
    (crawl) =>
      row(
        h("a", { href: `#/crawls/${crawl.id}` }, crawl.url),
        [`${count(crawl.pages, "page")} · ${crawl.mode} · started `, when(crawl.created_at)],
        badge(crawl.state),
      ),
    empty("No crawls yet", "A crawl walks a site, and reports what a visitor sees there that a plain crawler does not."),
  );
  await list.loaded;
  return [heading("Crawls", button("New crawl", start, ".primary")), h("div.card", list)];
}

async function start() {
  const modes = [["", "Both, if possible"], ["static", "Plain HTTP"], ["rendered", "In a browser"], ["both", "Both, compared"]];
  const scopes = [["site", "This site"], ["folder", "This folder"], ["subdomains", "With subdomains"], ["any", "Anywhere"]];
  const orders = [["", "By keywords, or breadth first"], ["breadth-first", "Breadth first"], ["depth-first", "Depth first"]];
  const fields = [
    field("Start at", "url", { required: true, inputmode: "url", placeholder: "example.com" }),
    sideBySide(choice("Read pages", "mode", modes), field("Most pages", "max_pages", { type: "number", min: 1, value: 1000, required: true })),
    h(
      "details",
      h("summary", "More options"),
      h(
        "div.stack",
        sideBySide(choice("Stay within", "scope", scopes), field("Most links deep", "max_depth", { type: "number", min: 0 })),
        sideBySide(field("Keywords", "keywords", { hint: "Pages about these come first." }), choice("Order", "strategy", orders)),
        sideBySide(textArea("Only URLs that match", "include"), textArea("No URLs that match", "exclude")),
        tick("Read sitemaps", "sitemaps", true),
        tick("Follow links that a visitor cannot see", "hidden_links", true),
        tick("Fetch images, for offline reading", "images"),
      ),
    ),
  ];
  const crawl = await formDialog("New crawl", fields, "Start", (values) =>
    api.post("/v1/crawls", {
      ...values,
      mode: values.mode || null,
      strategy: values.strategy || null,
      keywords: linesOf(values.keywords.replaceAll(",", "\n")),
      include: linesOf(values.include),
      exclude: linesOf(values.exclude),
    }),
  );
  if (crawl) location.hash = `/crawls/${crawl.id}`;
}
