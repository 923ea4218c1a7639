// Charts of running totals against pages visited, and of pages by depth.

const CHARTS = [
  { title: "Links found", series: [["rendered_links", "by a visitor", "visitor"], ["static_links", "in the HTML", "crawler"], ["hidden_links", "hidden", "violet"]] },
  { title: "Links that one side alone finds", series: [["only_rendered_links", "visitor", "visitor"], ["only_static_links", "crawler", "crawler"]] },
  { title: "A visitor's links less a crawler's", series: [["difference", "difference", "plain"]] },
  { title: "Similarity of the two sets of links", series: [["similarity", "shared", "plain"]], format: percent, top: 1 },
  { title: "Pages with active content", series: [["pages_with_scripts", "scripts", "plain"], ["pages_with_plugins", "plug-ins", "violet"]] },
  { title: "Pages with meta tags", series: [["pages_with_description", "description", "plain"], ["pages_with_keywords", "keywords", "violet"], ["pages_with_robots", "robots", "crawler"]] },
];
const PLOT = { width: 360, height: 190, left: 42, right: 346, top: 10, bottom: 156 };
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

function ticksBetween(low, high, least = 1) {
  const rough = Math.max((high - low) / 5, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: count + 1 }, (_, place) => (first + place) * step);
}

function scale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function frame(title, ticks, format, caption) {
  const y = scale(ticks[0], ticks.at(-1), PLOT.bottom, PLOT.top);
  const svg = element(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": title },
    ticks.flatMap((tick) => [
      element("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      element("text", { x: PLOT.left - 6, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
    element("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 3, "text-anchor": "middle" }, caption),
  );
  return { svg, y };
}

const xLabel = (x, text) => element("text", { x, y: PLOT.bottom + 15, "text-anchor": "middle" }, text);

function figure(title, legend, svg) {
  return element("figure", { class: "card" }, element("figcaption", {}, element("h3", {}, title), legend), svg);
}

function curveChart(curves, { title, series, format, top }) {
  const shown = series.filter(([name]) => curves[name]);
  if (!shown.length) return null;
  const visited = curves.pages_visited;
  const values = shown.flatMap(([name]) => curves[name]);
  const ticks = ticksBetween(Math.min(0, ...values), top ?? Math.max(0, ...values), top ? 0.2 : 1);
  const { svg, y } = frame(title, ticks, format ?? brief, "pages visited");
  const x = scale(1, visited.at(-1), PLOT.left, PLOT.right);
  const cursor = element("line", { class: "cursor", y1: PLOT.top, y2: PLOT.bottom });
  svg.append(
    ...ticksBetween(0, visited.at(-1)).filter((tick) => tick && tick <= visited.at(-1)).map((tick) => xLabel(x(tick), brief(tick))),
    ...shown.map(([name, , colour]) => {
      const points = curves[name].map((value, at) => `${x(visited[at])},${y(value)}`);
      return element("polyline", { class: colour, points: [points[0], ...points].join(" ") });
    }),
    cursor,
  );

  const legend = element("p", { class: "legend" });
  function readAt(at) {
    fill(legend, shown.map(([name, label, colour]) => element("span", { class: colour }, `${(format ?? counted)(curves[name][at])} ${label}`)));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(visited[at]));
    cursor.setAttribute("opacity", at === visited.length - 1 ? 0 : 1);
  }
  svg.addEventListener("pointermove", (event) => {
    const across = (event.offsetX / svg.clientWidth) * PLOT.width;
    const at = visited.findIndex((pages) => x(pages) >= across);
    readAt(at < 0 ? visited.length - 1 : at);
  });
  svg.addEventListener("pointerleave", () => readAt(visited.length - 1));
  readAt(visited.length - 1);
  return figure(title, legend, svg);
}

function barChart(title, caption, counts) {
  const bars = Object.entries(counts);
  if (!bars.length) return null;
  const most = bars.reduce((high, [, count]) => Math.max(high, count), 0);
  const { svg, y } = frame(title, ticksBetween(0, most), brief, caption);
  const slot = (PLOT.right - PLOT.left) / bars.length;
  const width = Math.min(slot * 0.75, 44);
  bars.forEach(([label, count], at) => {
    const middle = PLOT.left + slot * (at + 0.5);
    const height = Math.max(PLOT.bottom - y(count), 1.5);
    const colour = caption === "status" && !(label < 400) ? "error" : "plain";
    const box = { class: colour, x: middle - width / 2, y: PLOT.bottom - height, width, height };
    svg.append(element("rect", box, element("title", {}, `${label}: ${counted(count)}`)));
    if (at % Math.ceil(bars.length / 10) === 0) svg.append(xLabel(middle, label));
  });
  return figure(title, null, svg);
}

function showCurves(report) {
  fill(
    byId("curves"),
    CHARTS.map((chart) => curveChart(report.curves, chart)),
    barChart("Pages by depth", "links from the first page", report.depths),
    barChart("Pages by status", "status", report.statuses),
  );
}
