// All sources: search, filters by state, what needs attention, and actions on many.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { Filters } from "../kit/filters.js";
import { useKeys } from "../kit/keys.js";
import { badge, count, empty, heading, linkButton, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { Selection } from "./source-selection.js";

const STATES = { failing: "Failing", blocked: "Blocked", paused: "Paused", pending: "Not read yet", ok: "Working" };

export default async function sources({ query, signal }) {
  const filters = new Filters(query, () => show().catch((error) => say(error.message)));
  const [chips, results, alerts] = [h("div.filters", { role: "group", "aria-label": "Show" }), h("div"), h("div")];
  const selection = new Selection(() => filters.values, show);

  function chip(label, number, choice) {
    const isChosen = ["state", "attention"].every((name) => filters.values[name] === choice[name]);
    const choose = () => filters.set({ state: "", attention: "", ...choice });
    const kind = choice.attention && number ? ".chip.warn" : ".chip";
    return (number > 0 || isChosen || !choice.state) && button([label, " ", h("b", number.toLocaleString("en"))], choose, kind, { "aria-pressed": `${isChosen}` });
  }

  async function show() {
    const { values } = filters;
    const { state, attention, ...search } = values;
    const list = listing("/v1/sources", (source) => sourceRow(source, selection), whenEmpty(values), values);
    const [counts, stuck] = await Promise.all([api.get("/v1/sources/counts", search), attention && stuckAlerts(), list.loaded]);
    if (values !== filters.values) return;
    const hadFocus = chips.contains(document.activeElement);
    fill(
      chips,
      chip("All", counts.all, {}),
      chip("Needs attention", counts.attention, { attention: "true" }),
      Object.entries(STATES).map(([state, label]) => chip(label, counts.states[state] ?? 0, { state })),
    );
    if (hadFocus) chips.querySelector("[aria-pressed=true]")?.focus();
    fill(alerts, stuck);
    fill(results, list);
    selection.restart(attention ? counts.attention : state ? (counts.states[state] ?? 0) : counts.all);
  }

  const [pages] = await Promise.all([api.all("/v1/pages"), show()]);
  const search = filters.search("Search sources");
  useKeys([["/", "Search", () => search.focus()]], signal);
  return [
    heading("Sources", linkButton("Import", "#/import"), linkButton("Add a source", "#/add", ".primary")),
    h("div.filters", { role: "search" }, search, filters.pageChoice(pages)),
    chips,
    alerts,
    h("div.card.sources", selection.bar, results),
  ];
}

function whenEmpty({ attention, ...others }) {
  if (Object.keys(others).length) return empty("No source matches", "Try other words, or fewer filters.");
  if (attention) return empty("No source needs attention", "Each one that is not paused is being checked, and its blocks are found.");
  return empty("No sources yet", "A source is a web page that pagequilt checks for you.", linkButton("Follow a page", "#/add"));
}

function sourceRow(source, selection) {
  const { id, title, url, attention, problem } = source;
  const toPicker = attention?.code === "no_blocks" && [" ", h("a", { href: `#/sources/${id}/pick` }, "Pick blocks")];
  const element = row(
    h("a", { href: `#/sources/${id}` }, title || url),
    [h("div.address", url), attention ? h("div.attention", attention.message, toPicker) : problem?.message],
    h("span.faint", source.pinned > 0 && `${count(source.pinned, "block")} · `, source.checked_at ? ["checked ", when(source.checked_at)] : "not checked yet"),
    source.missing > 0 && h("span.badge.warn", `${source.missing} missing`),
    badge(source.state),
  );
  element.prepend(selection.box(source));
  return element;
}

/** A source that works is no use if its alert does not get through. */
async function stuckAlerts() {
  const stuck = (await api.all("/v1/subscriptions")).filter(({ state, problem }) => state === "failing" || problem);
  return stuck.length > 0 && h("p.notice.remedied", h("span", `${count(stuck.length, "alert")} cannot be delivered.`), linkButton("See the alerts", "#/alerts"));
}
