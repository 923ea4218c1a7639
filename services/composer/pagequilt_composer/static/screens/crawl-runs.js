// A crawl's schedule, and its other runs.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { choice } from "../kit/forms.js";
import { badge, card, count, hint, listing, row } from "../kit/parts.js";
import { duration, exactly, when } from "../kit/time.js";
import { REPEATS } from "./crawl-new.js";
import { changesInBrief } from "./crawl-table.js";

/** The element has `reload()`. */
export function crawlRuns(path, crawl) {
  const next = h("div");
  let saved;

  function show({ repeat_seconds: seconds, next_run_at: due }) {
    saved = `${seconds ?? ""}`;
    fill(next, hint(due && ["The next run starts ", when(due), ", if the last has ended by then. "], "The last five runs are kept."));
  }

  async function save({ target }) {
    try {
      show(await api.put(`${path}/schedule`, { repeat_seconds: +target.value || null }));
    } catch (error) {
      target.value = saved;
      say(error.message);
    }
  }

  function runRow(run) {
    const name = run.id === crawl.id ? `${exactly(run.created_at)} (shown)` : h("a", { href: `#/crawls/${run.id}` }, exactly(run.created_at));
    return row(name, [run.ended_at && count(run.pages, "page"), run.changes && ` · ${changesInBrief(run.changes)}`], run.id !== crawl.id && badge(run.state));
  }

  show(crawl);
  const options = REPEATS.some(([value]) => value === saved) ? REPEATS : [...REPEATS, [saved, `Every ${duration(+saved)}`]];
  const again = button("Run again", async () => (location.hash = `/crawls/${(await api.post(`${path}/runs`)).id}`), ".small");
  const runs = listing(`${path}/runs`, runRow);
  const element = card("Runs", again, h("div.crawl-repeat", choice("Repeat", "repeat", options, { value: saved, onchange: save })), next, runs);
  element.reload = runs.reload;
  return element;
}
