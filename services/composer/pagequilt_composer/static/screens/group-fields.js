// The parts of a group's forms: which pages, and which blocks of an example.
import { api } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";
import { choice, field, infoDialog, sideBySide, textArea } from "../kit/forms.js";
import { count, row } from "../kit/parts.js";

const PRODUCT_FACTS = [": price", ": stock"]; // how the titles of those offers end

/** `fields` go into a form, and `pagesFrom(values, sought)` makes a request's body of its values. */
export async function pageForm() {
  const crawls = (await api.all("/v1/crawls")).filter((crawl) => crawl.pages > 0);
  const options = [["", "None"], ...crawls.map((crawl) => [crawl.id, `${crawl.url} (${count(crawl.pages, "page")})`])];
  const progress = h("div.stack", { role: "status" });
  const fields = [
    textArea("Addresses of the other pages", "addresses", {
      rows: 8,
      autofocus: true,
      placeholder: "https://shop.example.com/emma\nhttps://shop.example.com/persuasion",
      hint: "Paste a list, cells of a spreadsheet, or any text with addresses in it.",
    }),
    crawls.length > 0 &&
      sideBySide(
        choice("Or the pages of a crawl", "crawl_id", options, { hint: "Only those that have these fields are taken." }),
        field("Whose address contains", "containing", { placeholder: "Anything" }),
      ),
    progress,
  ];
  async function pagesFrom({ addresses, crawl_id, containing }, sought) {
    if (!addresses.trim() && !crawl_id) throw new Error("Paste the address of at least one other page.");
    const crawl_pages = crawl_id ? await searchCrawl(crawl_id, [...sought, ["containing", containing]], progress) : null;
    return { addresses, crawl_id: crawl_id || null, crawl_pages, containing, preview: true };
  }
  return { fields, pagesFrom };
}

/** Resolves to null if the stream fails. The request that follows then searches, or says why not. */
function searchCrawl(crawlId, query, progress) {
  const stream = new EventSource(`/v1/crawls/${crawlId}/siblings?${new URLSearchParams(query)}`);
  const search = new Promise((resolve, reject) => {
    stream.onerror = () => resolve(null);
    stream.addEventListener("progress", ({ data }) => {
      const { total, searched, found, pages } = JSON.parse(data);
      if (!progress.isConnected) return reject(new Error("The search was cancelled."));
      fill(progress, h("p", `Searched ${searched} of ${count(total, "page")}, and found on ${found}.`), h("progress", { "aria-label": "Pages searched", value: searched, max: total }));
      if (pages) resolve(pages);
    });
  });
  return search.finally(() => stream.close());
}

/** A source's followed blocks, and its product's price and stock even if they are only offered. */
export async function examplesOf(sourceId) {
  const { items } = await api.get(`/v1/sources/${sourceId}/components`);
  const facts = PRODUCT_FACTS.map((ending) => items.find(({ title }) => title.toLowerCase().endsWith(ending)));
  return items.filter((each) => (each.pinned ? each.clip : facts.includes(each)));
}

export function exampleInWords({ description, title, value, preview }) {
  const name = description || title || "A block";
  const says = value?.text ?? preview;
  return `${name[0].toUpperCase()}${name.slice(1)}${says && says !== name ? ` · ${says.slice(0, 60)}` : ""}`;
}

/** Only a block that has been pinned and read can be an example. */
export async function asExample({ id, pinned, selector, source_id }) {
  return pinned ? id : (await api.post(`/v1/sources/${source_id}/components`, { selector })).id;
}

/** Say which lines added no row, since a page that is silently left out would be missed. */
export function tellSkipped({ skipped }) {
  const rows = skipped.map(({ line, text, reason }) => row(text, `Line ${line}: ${reason}`));
  return skipped.length && infoDialog(`${count(skipped.length, "line")} left out`, h("ul.rows", rows));
}
