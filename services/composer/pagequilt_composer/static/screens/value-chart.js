// A value's series as a chart. A value holds until the next, so the line goes in steps.
import { fill, h } from "../kit/dom.js";
import { exactly } from "../kit/time.js";

const SIZE = 1000; // of the viewBox, which is stretched to fit

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** Each of `points`, `lowest` and `highest` has a `level` and a `text`. The line runs to `until`. */
export function valueChart(points, { lowest, highest, until }) {
  const times = points.map(({ time }) => Date.parse(time));
  const start = times[0];
  // The last value needs some width, even if it has only just come.
  const end = Math.max(until, times.at(-1) + (times.at(-1) - start) / 20, start + 1);
  const span = highest.level - lowest.level;
  const xs = times.map((time) => (time - start) / (end - start));
  const ys = points.map(({ level }) => (span ? (highest.level - level) / span : 0.5));
  const at = (share) => (share * SIZE).toFixed(1);
  const steps = points.map((_, n) => `V${at(ys[n])}H${at(xs[n + 1] ?? 1)}`).join("");

  const marker = h("span.marker");
  const readout = h("p.readout", { "aria-hidden": "true" });
  const drawing = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: `M0 ${at(ys[0])}${steps}` }));
  const plot = h(
    "div.plot",
    { tabindex: 0, role: "slider", "aria-label": "Values over time", "aria-valuemin": 1, "aria-valuemax": points.length },
    drawing,
    marker,
  );

  let chosen;
  function choose(n) {
    chosen = Math.max(0, Math.min(n, points.length - 1));
    const { text, time } = points[chosen];
    Object.assign(marker.style, { left: `${xs[chosen] * 100}%`, top: `${ys[chosen] * 100}%` });
    fill(readout, h("strong", h("bdi", text)), ` from ${exactly(time)}`);
    plot.ariaValueNow = chosen + 1;
    plot.ariaValueText = readout.textContent;
  }
  plot.onpointermove = plot.onpointerdown = (event) => {
    const { left, width } = plot.getBoundingClientRect();
    choose(xs.findLastIndex((x) => x <= (event.clientX - left) / width));
  };
  plot.onkeydown = (event) => {
    const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: points.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(next);
  };
  choose(points.length);

  const style = end - start < 2 * 86_400_000 ? { dateStyle: "medium", timeStyle: "short" } : { dateStyle: "medium" };
  const dates = [start, Math.max(until, times.at(-1))].map((time) => h("span", new Date(time).toLocaleString(undefined, style)));
  const levels = (span ? [highest, lowest] : [lowest]).map(({ text }) => h("bdi", text));
  return h("div.chart", readout, h("div.levels", levels), plot, h("div.dates", dates));
}
