// Ticking sources in their list, and acting on all that are ticked.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { confirmDialog, formDialog, infoDialog, sideBySide } from "../kit/forms.js";
import { count, hint, row } from "../kit/parts.js";
import { intervalFields } from "./source-settings.js";

const AT_ONCE = 200; // sources a request, so that progress can be shown
const DONE = { refresh: "Checking", pause: "Paused", resume: "Resumed", schedule: "Rescheduled", delete: "Deleted" };

export class Selection {
  #chosen = new Map(); // titles by id
  #total = 0;
  #lastTicked;
  #all = h("input", { type: "checkbox", onchange: () => this.#chooseAll().catch((error) => say(error.message)) });
  #label = h("span");
  #actions = h(
    "div.actions",
    button("Check now", () => this.#run({ action: "refresh" }), ".small"),
    button("Pause", () => this.#run({ action: "pause" }), ".small"),
    button("Resume", () => this.#run({ action: "resume" }), ".small"),
    button("Interval", () => this.#reschedule(), ".small"),
    button("Delete", () => this.#delete(), ".small.danger"),
  );
  bar = h("div.selection", h("label.tick", this.#all, this.#label), this.#actions);

  /** `query()` gives the list's filters, and `reload` shows it again. */
  constructor(query, reload) {
    Object.assign(this, { query, reload });
  }

  /** For a new list, so that no action reaches a source that a filter has hidden. */
  restart(total) {
    this.#total = total;
    this.#chosen.clear();
    this.#draw();
  }

  box({ id, title }) {
    const onclick = ({ target, shiftKey }) => {
      const boxes = this.#boxes();
      const ends = [target, shiftKey && this.#lastTicked?.isConnected ? this.#lastTicked : target].map((end) => boxes.indexOf(end));
      for (const { value, dataset } of boxes.slice(Math.min(...ends), Math.max(...ends) + 1)) {
        if (target.checked) this.#chosen.set(value, dataset.title);
        else this.#chosen.delete(value);
      }
      this.#lastTicked = target;
      this.#draw();
    };
    return h("input", { type: "checkbox", value: id, checked: this.#chosen.has(id), "data-title": title, "aria-label": `Select ${title}`, onclick });
  }

  #boxes() {
    return [...(this.bar.parentNode?.querySelectorAll(".rows [type=checkbox]") ?? [])];
  }

  /** All that match, shown yet or not. */
  async #chooseAll() {
    const query = this.query();
    const sources = this.#all.checked ? await api.all("/v1/sources", { ...query, limit: 1000 }) : [];
    if (query !== this.query() || this.#all.checked !== sources.length > 0) return this.#draw();
    this.#chosen = new Map(sources.map(({ id, title }) => [id, title]));
    this.#draw();
  }

  #draw() {
    const { size } = this.#chosen;
    for (const box of this.#boxes()) box.checked = this.#chosen.has(box.value);
    Object.assign(this.#all, { checked: size > 0 && size >= this.#total, indeterminate: size > 0 && size < this.#total });
    fill(this.#label, size ? `${size.toLocaleString("en")} selected` : `Select all ${this.#total.toLocaleString("en")}`);
    this.#actions.hidden = !size;
    this.bar.hidden = !this.#total;
  }

  async #reschedule() {
    const fields = [sideBySide(intervalFields({})), hint("An empty field goes back to the default.")];
    const title = `Interval of ${count(this.#chosen.size, "source")}`;
    await this.#report(await formDialog(title, fields, "Save", (intervals) => this.#send({ action: "schedule", ...intervals })));
  }

  async #delete() {
    const title = `Delete ${count(this.#chosen.size, "source")}?`;
    await this.#report(await confirmDialog(title, "Their blocks, tiles, alerts and history go too.", "Delete", () => this.#send({ action: "delete" })));
  }

  async #run(order) {
    await this.#report(await this.#send(order));
  }

  async #send(order) {
    const titles = new Map(this.#chosen);
    const [ids, refused] = [[...titles.keys()], []];
    for (let start = 0; start < ids.length; start += AT_ONCE) {
      if (start) say(`${start.toLocaleString("en")} of ${ids.length.toLocaleString("en")}…`);
      refused.push(...(await api.post("/v1/sources/bulk", { ...order, ids: ids.slice(start, start + AT_ONCE) })).refused);
    }
    const done = `${DONE[order.action]} ${count(ids.length - refused.length, "source")}.`;
    return { done, rows: refused.map(({ id, detail }) => row(titles.get(id), detail)) };
  }

  async #report(outcome) {
    if (!outcome) return;
    await this.reload();
    this.#all.focus();
    const { done, rows } = outcome;
    if (rows.length) await infoDialog(`${count(rows.length, "source")} left unchanged`, h("p", done), h("ul.rows", rows));
    else say(done);
  }
}
