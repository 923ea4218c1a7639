// The overview, and putting the report together.

const MODES = {
  static: "read as HTML, without a browser",
  rendered: "read in a browser",
  both: "read as HTML and in a browser",
};
const REASONS = {
  robots: "Forbidden by robots.txt",
  blocklisted: "On the operator’s blocklist",
  excluded: "Excluded by a pattern",
  "not-included": "Matching no included pattern",
  "redirected-outside": "Redirected to outside the scope",
  "file-type": "Files that are not pages",
  calendar: "Trap: an endless calendar",
  "endless-sequence": "Trap: numbered pages without end",
  "long-url": "Trap: ever longer URLs",
  parameters: "Trap: parameters that change nothing",
  "repeating-path": "Trap: a path that repeats itself",
  "session-id": "Trap: session ids in links",
};

async function readReport() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function showOverview({ crawl, totals, pages }) {
  const began = new Date(crawl.created_at).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
  const state = crawl.state === "finished" ? "" : `The crawl is ${crawl.state}.`;
  const cut = pages.length < totals.pages_visited ? `The graph and the table show the first ${counted(pages.length)} pages.` : "";
  fill(byId("about"), `${began} · ${MODES[crawl.mode]}. ${state} ${crawl.notice} ${cut}`);
  const figures = [
    ["pages", totals.pages_visited ?? 0],
    ["failed", crawl.failed, crawl.failed ? "error" : null],
    ["duplicates", crawl.duplicates],
    ["links", totals.rendered_links ?? totals.static_links ?? 0],
    ["links only a visitor sees", totals.only_rendered_links, "visitor"],
    totals.similarity == null ? ["hidden links", totals.hidden_links, "crawler"] : ["links only a crawler sees", totals.only_static_links, "crawler"],
    ["of links in common", totals.similarity, null, percent],
  ];
  fill(
    byId("figures"),
    figures.filter(([, value]) => value != null).map(([name, value, colour, format = counted]) =>
      element("div", { class: "card" }, element("dt", {}, name), element("dd", { class: colour }, format(value))),
    ),
  );
}

function showFindings(site, { findings, coverage, crawl }) {
  const describe = ({ page, url, detail }) => [pageLink(site, page, url), " ", quiet(detail)];
  function describeBroken({ url, problem, count, pages }) {
    const more = count > pages.length && `and ${counted(count - pages.length)} more`;
    const referrers = pages.flatMap(({ page, url }) => [pageLink(site, page, url), " "]);
    return [element("b", {}, site.shortUrl(url)), " ", quiet(problem), element("div", { class: "quiet" }, "on ", referrers, more)];
  }
  const folds = findings.map(({ count, severity, title, cases, addresses, address_count: broken }) =>
    broken ? fold(broken, severity, title, addresses, describeBroken) : fold(count, severity, title, cases, describe),
  );
  const isWhole = crawl.state === "finished" && !coverage.unchecked.length;
  fill(byId("findings"), folds.length ? folds : element("p", {}, isWhole ? "Nothing is amiss." : "Nothing is amiss in what was checked. The rest is listed below."));
  if (crawl.state === "failed") byId("findings").firstChild.open = true;

  fill(
    byId("unchecked"),
    coverage.unchecked.map(({ count, title, examples }) => fold(count, "note", title, examples, site.shortUrl)),
    element("p", { class: "quiet" }, `Addresses checked: ${counted(coverage.checked)}. Never checked: forms, e-mail addresses, and files that only a stylesheet or a script names.`),
  );

  const leftOut = Object.entries({ ...crawl.traps, ...crawl.skipped }).map(([reason, { count, examples }]) =>
    fold(count, reason in crawl.traps ? "warning" : "note", REASONS[reason] ?? reason, examples, site.shortUrl),
  );
  byId("left-out").hidden = !leftOut.length;
  byId("left-out").append(element("div", { class: "card folds" }, leftOut));
}

const report = await readReport();
const home = `${new URL(report.crawl.url).origin}/`;
const site = {
  pages: report.pages,
  byNumber: new Map(report.pages.map((page) => [page.number, page])),
  findingTitles: new Map(report.findings.map(({ code, title }) => [code, title])),
  shortUrl: (url) => (url.startsWith(home) ? url.slice(home.length - 1) : url),
};
showOverview(report);
showCurves(report);
showFindings(site, report);
showGraph(site);
showPages(site, report.findings);
