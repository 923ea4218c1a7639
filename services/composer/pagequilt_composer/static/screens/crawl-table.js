// A crawl's table: searched, sorted, downloaded, and marked with what changed since the last run.
import { api, withQuery } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { card, count, hint } from "../kit/parts.js";

const PAUSE_MS = 200; // of typing
const PART = 100;
const TONES = { added: ".good", removed: ".bad", changed: ".warn", discovered: "", unconfirmed: "" };
const DOUBTS = {
  discovered: "A discovered row is new to the table, but may be old on the site. Earlier runs stopped at a limit, or could not read a page.",
  unconfirmed: "An unconfirmed row's page failed, was not reached, or had none of the fields. An item may have moved to a page that was not read.",
};

/** The element has `update(crawl)`. */
export function crawlTable(path, columns) {
  const query = { rows: "all", search: "", sort: null, descending: false };
  const which = h("select", { "aria-label": "Which rows", onchange: () => ask({ rows: which.value }) });
  const search = h("input", { type: "search", "aria-label": "Search the table", placeholder: "Search" });
  const headings = columns.map((name) => h("th", { scope: "col" }, button(name, () => sortBy(name))));
  const [body, foot, summary, files] = [h("tbody"), h("div.actions"), h("div"), h("div.actions")];
  let [asked, timer, hasEnded] = [0, undefined, false];

  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS, { search: search.value });
  };

  function sortBy(sort) {
    const descending = sort === query.sort && !query.descending;
    headings.forEach((each, at) => (each.ariaSort = columns[at] !== sort ? null : descending ? "descending" : "ascending"));
    return ask({ sort, descending });
  }

  const ask = (changes) => load(Object.assign(query, changes)).catch((error) => say(error.message));

  async function load(query, after, limit = PART) {
    const turn = ++asked;
    const part = await api.get(`${path}/table`, { ...query, after, limit });
    if (turn !== asked) return;
    if (!after) fill(body);
    body.append(...part.items.map((item) => tableRow(item, columns)));
    const isWhole = query.rows === "all" && !query.search;
    const none = !isWhole ? "No row fits." : hasEnded ? "No page had these fields." : "No row yet.";
    fill(foot, h("span.faint", { role: "status" }, part.total ? count(part.total, "row") : none), part.next && button("Show more", () => load(query, part.next), ".small"));
    const download = (format, label) => h("a.button.small", { href: withQuery(`${path}/table/${format}`, query), download: true }, label);
    fill(files, download("csv", "Download CSV"), download("jsonl", "Download JSON Lines"));
  }

  const table = h("table.group", h("thead", h("tr", headings, h("th", { scope: "col" }, h("span.faint", "Page")))), body);
  const element = card("Table", files, summary, h("div.table-tools", search, which), h("div.group-scroll", { tabindex: 0 }, table), foot);
  element.classList.add("crawl-table");
  element.update = ({ changes, ended_at: ended }) => {
    if (!which.length || Boolean(ended) !== hasEnded) {
      const options = [["all", "All rows"], ["complete", "Rows with every field"], ...(changes ? changeOptions(changes) : [])];
      fill(which, options.map(([value, label]) => h("option", { value, selected: value === query.rows }, label)));
    }
    hasEnded = Boolean(ended);
    fill(summary, changes && describe(changes));
    return load(query, undefined, Math.min(Math.max(body.rows.length, PART), 1000));
  };
  return element;
}

function changeOptions(changes) {
  const kinds = Object.entries(changes).filter(([, rows]) => rows);
  return [["changes", "All changes"], ...kinds.map(([kind, rows]) => [kind, `${kind[0].toUpperCase()}${kind.slice(1)} (${rows})`])];
}

export function changesInBrief(changes) {
  const said = Object.entries(changes).filter(([, rows]) => rows);
  return said.map(([kind, rows]) => `${rows.toLocaleString("en")} ${kind}`).join(", ") || "no change";
}

function describe(changes) {
  return [h("p", `Since the last run: ${changesInBrief(changes)}.`), ...Object.entries(DOUBTS).map(([kind, doubt]) => changes[kind] > 0 && hint(doubt))];
}

function tableRow({ url, link, fields, change, before }, columns) {
  const cells = columns.map((name) => {
    const { text, value } = fields[name];
    const old = name in before && h("small", "was ", h("bdi", before[name].text ?? "not there"));
    return h(typeof value === "number" && text.length < 16 ? "td.number" : "td", h("bdi", text ?? h("span.faint", { title: "Not found" }, "–")), old);
  });
  const { pathname, search } = new URL(link ?? url);
  const address = h("a", { href: link ?? url, target: "_blank", rel: "noreferrer" }, pathname + search);
  if (change) cells[0].append(h(`span.badge${TONES[change]}`, change));
  return h("tr", cells, h("td.address", address));
}
