// A block's value: what it is, its extremes, and its chart.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { card, facts, hint } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { valueChart } from "./value-chart.js";

const stockWords = (inStock) => (inStock ? "In stock" : "Sold out");

/** Null for a block that has never had a value. */
export async function valueCard(component) {
  const path = `/v1/components/${component.id}/values`;
  const { items, next, last } = await api.get(path);
  for (let after = next; after; ) {
    const part = await api.get(path, { after });
    items.push(...part.items);
    after = part.next;
  }
  if (!items.length) return null;

  const isStock = last.kind === "stock";
  const points = items.map((point) => ({ ...point, level: isStock ? +point.in_stock : point.number }));
  const lowest = isStock ? { level: 0, text: stockWords(false) } : points.reduce((a, b) => (b.level < a.level ? b : a));
  const highest = isStock ? { level: 1, text: stockWords(true) } : points.reduce((a, b) => (b.level > a.level ? b : a));
  const dated = ({ text, time }) => [h("strong", h("bdi", text)), h("div.faint", when(time))];
  const { value, in_stock: inStock } = component;
  const until = value ? Date.now() : Date.parse(component.changed_at);

  return card(
    "Value",
    h("a.button.small", { href: `${path}.csv`, download: `${component.title || "values"}.csv` }, "Download CSV"),
    h(
      "div.stack",
      facts([
        ["Now", value ? dated({ text: value.text, time: items.at(-1).time }) : ["No value", h("div.faint", "The last was ", h("bdi", last.text))]],
        !isStock && ["Lowest", dated(lowest)],
        !isStock && ["Highest", dated(highest)],
        !isStock && inStock !== null && ["Stock", stockWords(inStock)],
      ]),
      points.length > 1 ? valueChart(points, { lowest, highest, until }) : hint("A chart is drawn once it has changed."),
    ),
  );
}
