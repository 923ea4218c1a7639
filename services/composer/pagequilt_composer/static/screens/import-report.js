// An import's progress, and what came of each watch.
import { api } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";
import { crumb, deleteButton, heading, hint, linkButton, listing } from "../kit/parts.js";
import { stateButtons, TOOLS, watchCount, watchRow } from "./import-parts.js";

const POLL_MS = 1000;
const IDLE_POLL_MS = 5000;
const ROWS_AT_ONCE = 50;

export default async function importReport({ id, signal }) {
  const path = `/v1/imports/${id}`;
  let report = await api.get(path);
  let chosen = null;
  const [progress, summary] = [h("progress", { "aria-label": "Watches checked" }), h("p")];
  const [states, list] = [h("div.actions.states"), h("div")];

  function showCounts() {
    const { total, counts } = report;
    const focused = states.contains(document.activeElement) ? document.activeElement.dataset.state : null;
    Object.assign(progress, { max: total || 1, value: total - counts.pending, hidden: !counts.pending });
    summary.textContent = counts.pending
      ? `${(total - counts.pending).toLocaleString("en")} of ${watchCount(total)} done. Each site is asked at its own pace, and you can leave this screen.`
      : `Done.${counts.waiting + counts.unmatched ? " What waits or was not found is tried again whenever its page is read." : ""}`;
    fill(states, stateButtons(counts, chosen, choose));
    if (focused !== null) states.querySelector(`[data-state="${focused}"]`)?.focus();
  }
  async function showRows() {
    const state = chosen;
    const rows = listing(`${path}/watches`, (watch) => watchRow(watch), hint("None."), { state, limit: ROWS_AT_ONCE });
    rows.classList.add("watches");
    await rows.loaded;
    if (state === chosen) fill(list, rows);
  }
  function choose(state) {
    chosen = state;
    showCounts();
    return showRows();
  }
  async function poll() {
    if (signal.aborted) return;
    const before = JSON.stringify(report.counts);
    report = await api.get(path).catch(() => report);
    if (JSON.stringify(report.counts) !== before) {
      showCounts();
      // Someone who has asked for more rows, or is among them, keeps their place.
      if (list.querySelectorAll("li").length <= ROWS_AT_ONCE && !list.contains(document.activeElement)) await showRows();
    }
    pollLater();
  }
  function pollLater() {
    const { pending, waiting, unmatched } = report.counts;
    if (pending + waiting + unmatched) setTimeout(poll, pending ? POLL_MS : IDLE_POLL_MS);
  }

  await choose(null);
  pollLater();
  const consequence = "What has come stays. Picks that still wait for their page are given up.";
  return [
    crumb("#/import", "Imports"),
    heading(`Import from ${TOOLS[report.tool]}`, linkButton("Sources", "#/sources"), deleteButton("Delete", "this report", consequence, path, () => location.assign("#/import"), "")),
    h("section.card", summary, progress, report.notes.map((note) => hint(note)), states, list),
  ];
}
