// The table of pages, and one page in detail.

const ROWS_AT_ONCE = 25;
const MAX_LISTED = 500;
const amountOf = (side) => (side?.link_count ?? 0) + (side?.line_count ?? 0);
const COLUMNS = [
  { title: "Page", value: (page) => page.number },
  { title: "Status", value: (page) => page.status ?? 999, format: (status) => (status === 999 ? "none" : `${status}`) },
  { title: "Depth", value: (page) => page.depth },
  { title: "Words", value: (page) => page.words },
  { title: "Links", value: (page) => page.link_count },
  { title: "Linked from", value: (page) => page.linked_from ?? 0 },
  { title: "Visitor only", value: (page) => amountOf(page.only_visitor), colour: "visitor" },
  { title: "Crawler only", value: (page) => amountOf(page.only_crawler), colour: "crawler" },
  { title: "Findings", value: (page) => page.findings?.length ?? 0 },
];

function pageLink(site, number, url) {
  const page = site.byNumber.get(number);
  return page ? action(site.shortUrl(page.url), () => showPage(site, page), "link") : url;
}

function tableRow(site, page) {
  const cells = COLUMNS.slice(1).map(({ title, value, format = counted, colour }) => {
    const hasFailed = title === "Status" && value(page) >= 400;
    return element("td", { class: hasFailed ? "error" : value(page) ? colour : "quiet" }, format(value(page)));
  });
  const label = element("div", { class: "quiet" }, page.error ?? page.title);
  return element("tr", {}, element("td", {}, pageLink(site, page.number), label), cells);
}

function showPages(site, findings) {
  const filters = [
    ["All pages", () => true],
    ["A visitor sees more", (page) => page.only_visitor],
    ["A crawler sees more", (page) => page.only_crawler],
    ...findings.map(({ title, code }) => [title, (page) => page.findings?.includes(code)]),
  ];
  const search = element("input", { type: "search", class: "grow", placeholder: "Search URLs and titles", "aria-label": "Search URLs and titles", oninput: choose });
  const filter = element("select", { "aria-label": "Which pages", onchange: choose }, filters.map(([title]) => element("option", {}, title)));
  const [head, body, place] = [element("tr"), element("tbody"), element("span", { class: "quiet grow", role: "status" })];
  const [back, forward] = [action("Previous", () => turnTo(first - ROWS_AT_ONCE)), action("Next", () => turnTo(first + ROWS_AT_ONCE))];
  let [chosen, first, sorted, direction] = [[], 0, COLUMNS[0], 1];

  function choose() {
    const sought = search.value.trim().toLowerCase();
    chosen = site.pages
      .filter(filters[filter.selectedIndex][1])
      .filter((page) => `${page.url} ${page.title}`.toLowerCase().includes(sought))
      .sort((one, other) => direction * (sorted.value(one) - sorted.value(other)));
    COLUMNS.forEach((column, at) => (head.children[at].ariaSort = column !== sorted ? null : direction > 0 ? "ascending" : "descending"));
    turnTo(0);
  }

  function sortBy(column) {
    direction = column === sorted ? -direction : column === COLUMNS[0] ? 1 : -1;
    sorted = column;
    choose();
  }

  function turnTo(row) {
    first = row;
    const shown = chosen.slice(first, first + ROWS_AT_ONCE);
    fill(body, shown.map((page) => tableRow(site, page)));
    fill(place, shown.length ? `${counted(first + 1)}–${counted(first + shown.length)} of ${counted(chosen.length)}` : "No page fits.");
    back.disabled = first === 0;
    forward.disabled = first + ROWS_AT_ONCE >= chosen.length;
  }

  fill(head, COLUMNS.map((column) => element("th", { scope: "col" }, action(column.title, () => sortBy(column), "link"))));
  fill(
    byId("pages"),
    element("div", { class: "bar" }, search, filter),
    element("div", { class: "scroller" }, element("table", {}, element("thead", {}, head), body)),
    element("div", { class: "bar" }, place, back, forward),
  );
  choose();
}

function sideOf(site, title, colour, side = {}, nothing = "Nothing.") {
  function list(what, total, items) {
    const more = total > items.length && element("li", { class: "quiet" }, `and ${counted(total - items.length)} more`);
    return total ? [element("p", { class: "quiet" }, what), element("ul", {}, items.map((item) => element("li", {}, item)), more)] : [];
  }
  const links = (side.links ?? []).map(([url, text]) => [text, " ", quiet(site.shortUrl(url))]);
  return element(
    "div",
    { class: "card" },
    element("h3", { class: colour }, title),
    list("Links", side.link_count, links),
    list("Text", side.line_count, side.lines ?? []),
    !amountOf(side) && quiet(nothing),
  );
}

function showPage(site, page) {
  const dialog = byId("page");
  const way = page.parent ? [pageLink(site, page.parent), page.link_text && ` “${page.link_text}”`, page.via !== "link" && quiet(` (${page.via})`)] : page.via;
  const facts = [
    ["URL", outwardLink(page.url)],
    ["Ends at", page.final_url && outwardLink(page.final_url)],
    ["Status", [`${page.status ?? "none"} `, page.error]],
    ["Description", page.description],
    ["Reached from", way],
    ["Size", `${counted(page.words)} words and ${counted(page.link_count)} links, at depth ${page.depth}`],
    ["Links in common", page.similarity != null && percent(page.similarity)],
    ["Findings", page.findings?.map((code) => site.findingTitles.get(code)).join(" · ")],
  ];
  const differing = Object.entries(page.differs ?? {}).map(([name, [crawler, visitor]]) =>
    element("tr", {}, element("th", { scope: "row" }, name.replace("_url", " URL")), [visitor, crawler].map((value) => element("td", {}, value || quiet("none")))),
  );
  const heads = [element("td"), element("th", { class: "visitor" }, "For a visitor"), element("th", { class: "crawler" }, "For a crawler")];
  const targets = (page.links_to ?? []).filter((number) => site.byNumber.has(number));
  const sources = site.pages.filter((each) => each.links_to?.includes(page.number)).map((each) => each.number);
  const neighbours = (count, title, numbers) =>
    numbers.length > 0 && fold(count, "note", title, numbers.slice(0, MAX_LISTED), (number) => pageLink(site, number));
  fill(
    dialog,
    element("div", { class: "bar" }, element("h2", { class: "grow" }, page.title || site.shortUrl(page.url)), action("Close", () => dialog.close())),
    element("dl", {}, facts.filter(([, value]) => value).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
    differing.length > 0 && element("table", {}, element("tr", {}, heads), differing),
    element(
      "div",
      { class: "sides" },
      sideOf(site, "Only a visitor sees", "visitor", page.only_visitor, page.similarity == null ? "Not compared: that takes mode both." : undefined),
      sideOf(site, "Only a crawler sees", "crawler", page.only_crawler),
    ),
    neighbours(targets.length, "crawled pages that it links to", targets),
    neighbours(page.linked_from, "pages that link to it", sources),
  );
  if (!dialog.open) dialog.showModal();
}
