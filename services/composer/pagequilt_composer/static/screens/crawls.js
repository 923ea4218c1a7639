// All crawls, each by its latest run.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { badge, count, empty, heading, row } from "../kit/parts.js";
import { duration, when } from "../kit/time.js";
import { newCrawl } from "./crawl-new.js";
import { changesInBrief } from "./crawl-table.js";

export default async function crawls() {
  const latest = new Map();
  for (const run of await api.all("/v1/crawls", { limit: 1000 })) if (!latest.has(run.series_id)) latest.set(run.series_id, run);
  const list = latest.size
    ? h("ul.rows", [...latest.values()].map(crawlRow))
    : empty("No crawls yet", "A crawl walks a site. It finds what is broken there, and can turn its pages into a table.");
  return [heading("Crawls", button("New crawl", newCrawl, ".primary")), h("div.card", list)];
}

function crawlRow(crawl) {
  const details = [
    count(crawl.pages, "page"),
    crawl.columns.join(", ") || crawl.mode,
    crawl.changes && changesInBrief(crawl.changes),
    crawl.repeat_seconds && `repeats after ${duration(crawl.repeat_seconds)}`,
  ];
  const started = [`${details.filter(Boolean).join(" · ")} · started `, when(crawl.created_at)];
  return row(h("a", { href: `#/crawls/${crawl.id}` }, crawl.url), started, badge(crawl.state));
}
