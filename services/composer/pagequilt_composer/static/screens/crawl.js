// One crawl: live progress, its report and exports, and its pages.
import { api } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { choice, confirmDialog, field, form, sideBySide } from "../kit/forms.js";
import { badge, card, crumb, deleteButton, facts, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { crawlRuns } from "./crawl-runs.js";
import { crawlTable } from "./crawl-table.js";

const REFRESH_MS = 1500; // of the pages and the table, while it runs
const EXPORTS = [["jsonl", "JSON Lines"], ["csv", "CSV"], ["warc", "WARC"], ["offline", "Pages for offline reading"], ["joined", "One document"]];

export default async function crawlScreen({ id, signal }) {
  const path = `/v1/crawls/${id}`;
  const pages = listing(`${path}/pages`, (page) => pageRow(path, page), hint("No page has been recorded yet."));
  const [crawl] = await Promise.all([api.get(path), pages.loaded]);
  const controls = h("div.actions");
  const figures = h("div");
  const table = crawl.columns.length > 0 && crawlTable(path, crawl.columns);
  const runs = crawlRuns(path, crawl);
  let [state, latest, listed, timer] = [null, crawl, crawl.pages, null];

  /** A list that the user has lengthened is left alone until the crawl's state changes. */
  async function refresh(whole) {
    clearTimeout(timer);
    listed = latest.pages;
    const isShort = !pages.querySelector(":scope > button") && pages.querySelectorAll("li").length <= 50;
    await Promise.allSettled([(whole || isShort) && pages.reload(), table && table.update(latest), whole && runs.reload()]);
    timer = null;
    refreshSoon();
  }

  function refreshSoon() {
    if (latest.pages !== listed && !signal.aborted) timer ??= setTimeout(refresh, listed ? REFRESH_MS : 0);
  }

  function show(now) {
    fill(figures, progressOf(now));
    latest = now;
    if (now.state === state) return refreshSoon();
    refresh(true);
    state = now.state;
    const steer = (label, verb) => button(label, () => api.post(`${path}/${verb}`).then(show), ".small");
    const cancel = () =>
      confirmDialog("End this crawl?", "It keeps the pages that it has, but cannot be resumed.", "End it", () => api.post(`${path}/cancel`).then(show));
    fill(
      controls,
      state === "running" && steer("Pause", "pause"),
      state === "paused" && steer("Resume", "resume"),
      !now.ended_at && button("Cancel", cancel, ".small"),
      badge(state),
    );
  }

  show(crawl);
  if (!crawl.ended_at && !signal.aborted) {
    const stream = new EventSource(`${path}/live`);
    signal.addEventListener("abort", () => stream.close());
    stream.addEventListener("progress", (event) => {
      const now = JSON.parse(event.data);
      show(now);
      if (now.ended_at) stream.close();
    });
  }

  return [
    crumb("#/crawls", "Crawls"),
    heading(
      crawl.url,
      h("a.button.primary", { href: `${path}/report.html`, target: "_blank" }, "Open the report"),
      deleteButton("Delete", "this crawl", "All its runs go, with what they recorded, and it no longer repeats.", `${path}?all_runs=true`, () => (location.hash = "/crawls"), ""),
    ),
    card("Progress", controls, figures),
    table,
    runs,
    card("Export", null, h("div.actions", EXPORTS.map(([format, label]) => h("a.button", { href: `${path}/exports/${format}`, download: true }, label)))),
    card("Extract from every page", null, extraction(path)),
    card("Pages", button("Reload", pages.reload, ".small"), pages),
  ];
}

function progressOf(crawl) {
  const expected = crawl.ended_at ? crawl.pages : Math.min(crawl.pages + crawl.waiting, crawl.plan.max_pages);
  const traps = Object.keys(crawl.traps);
  return [
    crawl.notice && h("p.notice", crawl.notice),
    h("progress", { "aria-label": "Pages recorded", value: crawl.pages, max: Math.max(expected, 1) }),
    facts([
      ["Pages", crawl.pages],
      ["Not yet visited", crawl.waiting],
      ["Failed", crawl.failed],
      ["Duplicates", crawl.duplicates],
      crawl.plan.check_links && ["Other addresses checked", crawl.unchecked ? `${crawl.checked} of ${crawl.checked + crawl.unchecked}` : crawl.checked],
      ["Mode", crawl.mode],
      crawl.ended_at ? ["Ended", when(crawl.ended_at)] : ["Started", when(crawl.created_at)],
      traps.length > 0 && ["Traps avoided", traps.join(", ").replaceAll("-", " ")],
    ]),
  ];
}

function pageRow(path, page) {
  async function follow() {
    location.hash = `/sources/${(await api.post(`${path}/pages/${page.number}/source`)).id}/pick`;
  }
  const isRead = page.status === 200;
  return row(page.title || page.url, page.url, isRead ? button("Follow", follow, ".small") : h("span.badge.bad", page.status || "failed"));
}

function extraction(path) {
  const results = h("div");
  const kinds = [["selector", "A CSS selector"], ["pattern", "A regular expression"], ["images", "Images"]];
  const fields = sideBySide(choice("What", "kind", kinds), field("Selector or expression", "text"));
  const matchRow = (match) => row(match.value, match.url);
  const search = form(fields, "Extract", ({ kind, text }) => {
    fill(results, listing(`${path}/extract`, matchRow, hint("Nothing matches."), { [kind]: kind === "images" || text }));
  });
  return [search, results];
}
