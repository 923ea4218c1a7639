// Bringing watches from another tool: the file, a preview of what comes, and earlier reports.
import { api } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { choice, field, form, textArea } from "../kit/forms.js";
import { card, count, crumb, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { stateButtons, TOOLS, watchCount, watchRow } from "./import-parts.js";

const KINDS = {
  changedetection: ["changedetection.io", "The .zip that you download under Settings, Backups.", /\.zip$|watches\.json$/i],
  urlwatch: ["urlwatch", "Its urls.yaml, usually in ~/.config/urlwatch.", /\.ya?ml$/i],
  opml: ["A feed reader", "The OPML file that it exports.", /\.(opml|xml)$/i],
  urls: ["A list of addresses", "Text, CSV, a sitemap or a browser's bookmarks.", /\.(txt|[ct]sv|html?|md|xml)$/i],
};
const NOUNS = { sources: "source", components: "block", pages: "page", subscriptions: "alert" };
const ROWS_AT_ONCE = 50;

export default async function importing() {
  const preview = h("section.card", { hidden: true, tabindex: -1 });
  const reports = listing("/v1/imports", reportRow, hint("None yet."));
  await reports.loaded;
  return [crumb("#/sources", "Sources"), heading("Import from another tool"), h("section.card", fileForm(preview)), preview, card("Earlier imports", null, reports)];
}

function fileForm(preview) {
  const tool = choice("Where from", "tool", Object.entries(KINDS).map(([name, [label]]) => [name, label]));
  const file = field("File", "file", { type: "file", hint: " " });
  const pasted = textArea("Or paste the addresses", "pasted", { rows: 6 });
  const [chosen, picked] = [tool.querySelector("select"), file.querySelector("input")];
  function adapt() {
    file.querySelector(".faint").textContent = KINDS[chosen.value][1];
    pasted.hidden = chosen.value !== "urls";
    preview.hidden = true;
  }
  const suits = (name) => KINDS[name][2].test(picked.files[0]?.name);
  picked.onchange = () => (chosen.value = [chosen.value, ...Object.keys(KINDS).reverse()].find(suits) ?? chosen.value);
  pasted.oninput = () => (picked.value = "");
  const element = form([tool, file, pasted], "Preview", async (values) => {
    const text = values.tool === "urls" && values.pasted.trim();
    const body = values.file ?? (text && new Blob([text], { type: "text/plain; charset=utf-8" }));
    if (!body) throw new Error(values.tool === "urls" ? "Choose a file, or paste some addresses." : "Choose a file.");
    const path = `/v1/import/${values.tool}`;
    showPreview(preview, await api.post(`${path}?preview=true`, body), () => api.post(path, body));
  });
  // Leaving the pasted text is a change too, and comes just before the click on Preview.
  element.oninput = element.onchange = adapt;
  adapt();
  return element;
}

function showPreview(element, plan, go) {
  const watches = plan.watches.map((watch) => (watch.left.length ? { ...watch, state: "partial" } : watch));
  const counts = {};
  for (const { state } of watches) counts[state] = (counts[state] ?? 0) + 1;
  const coming = plan.counts.pending + plan.counts.waiting;
  const [states, list] = [h("div.actions.states"), h("div")];
  function show(state, most = ROWS_AT_ONCE) {
    const chosen = watches.filter((watch) => !state || watch.state === state);
    const hadFocus = states.contains(document.activeElement);
    fill(states, stateButtons(counts, state, show, true));
    if (hadFocus) states.querySelector("[aria-pressed=true]").focus();
    const more = chosen.length > most && button("Show more", () => show(state, most + 4 * ROWS_AT_ONCE), ".small");
    fill(list, h("ul.rows.watches", chosen.slice(0, most).map((watch) => watchRow(watch, true))), more);
  }
  show(null);
  const start = async () => location.assign(`#/imports/${(await go()).id}`);
  fill(
    element,
    h("div.heading", h("h2", "Preview"), coming > 0 && button(`Import ${watchCount(coming)}`, start, ".primary", { disabled: Boolean(plan.refusal) })),
    h("p.notice.bad", { role: "alert" }, plan.refusal),
    h("p", coming ? `It adds ${additions(plan.needs)}. Nothing has been added yet.` : "There is nothing new to import."),
    coming > 0 && plan.notes.map((note) => hint(note)),
    states,
    list,
  );
  element.hidden = false;
  element.focus();
}

function additions(needs) {
  const said = needs
    .filter(({ adding }) => adding)
    .map(({ what, adding, used, limit }) => {
      const room = limit === null ? "" : ` (you have room for ${Math.max(0, limit - used).toLocaleString("en")})`;
      return `${what === "components" ? "about " : ""}${count(adding, NOUNS[what])}${room}`;
    });
  return new Intl.ListFormat("en-GB").format(said);
}

function reportRow(report) {
  return row(h("a", { href: `#/imports/${report.id}` }, `From ${TOOLS[report.tool]}`), [watchCount(report.total), " · ", when(report.created_at)]);
}
