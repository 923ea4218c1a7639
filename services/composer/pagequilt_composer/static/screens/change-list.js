// The inbox's list: changes under their days, which grows at both ends.
import { api } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { ChangeRow } from "./change-row.js";

const PART = 40;

export class ChangeList {
  rows = [];
  until = 0; // "Mark all read" covers what had come by the last listing, and no more
  #days = h("div");
  #more = button("Show older changes", () => this.showOlder(), "", { hidden: true });
  element = h("div.changes", this.#days, this.#more);
  #query;
  #next;
  #turn = Promise.resolve();

  /** `forRows` goes to each row, `whenEmpty()` makes what stands for none, and `onListed` hears each answer. */
  constructor(forRows, whenEmpty, onListed) {
    Object.assign(this, { forRows, whenEmpty, onListed });
  }

  show(query) {
    this.#query = query;
    return this.#load(query, null, (part) => this.#draw(this.#rowsOf(part.items), part.next));
  }

  showOlder() {
    const after = this.#next;
    if (!after) return;
    return this.#load(this.#query, after, (part) => after === this.#next && this.#draw([...this.rows, ...this.#rowsOf(part.items)], part.next));
  }

  /** Brings in what is new. Rows that are shown stay, with their focus and whatever is open in them. */
  catchUp() {
    return this.#load(this.#query, null, ({ items, next }) => {
      const known = new Map(this.rows.map((row) => [row.change.id, row]));
      const fresh = items.filter(({ id }) => !known.has(id));
      for (const { id, unread } of items) if (known.has(id)) known.get(id).isUnread = unread;
      if (next && fresh.length === items.length) return this.#draw(this.#rowsOf(items), next); // or there would be a gap
      const time = ({ change }) => Date.parse(change.time);
      this.#draw([...this.#rowsOf(fresh), ...this.rows].sort((a, b) => time(b) - time(a)), this.#next);
    });
  }

  get current() {
    return this.rows.find(({ element }) => element.contains(document.activeElement));
  }

  async move(step) {
    if (step > 0 && this.current && this.current === this.rows.at(-1)) await this.showOlder();
    const inView = () => this.rows.find(({ element }) => element.getBoundingClientRect().bottom > 0);
    const row = this.current ? this.rows[this.rows.indexOf(this.current) + step] : inView();
    row?.element.focus({ preventScroll: true });
    row?.element.scrollIntoView({ block: "nearest" });
  }

  /** One at a time, so that answers are drawn in order. One for an earlier query is dropped. */
  #load(query, after, draw) {
    const load = async () => {
      const part = query === this.#query && (await api.get("/v1/changes", { ...query, after, limit: PART }));
      if (query !== this.#query) return;
      if (!after) this.until = part.until;
      draw(part);
      this.onListed(part);
    };
    return (this.#turn = this.#turn.then(load, load));
  }

  #rowsOf(changes) {
    return changes.map((change) => new ChangeRow(change, this.forRows));
  }

  #draw(rows, next) {
    const kept = new Set(rows);
    if (!this.rows.some((row) => kept.has(row))) this.#days.replaceChildren();
    [this.rows, this.#next, this.#more.hidden] = [rows, next, !next];
    if (!rows.length && !next) return fill(this.#days, this.whenEmpty());
    // Only new rows are put in, since one that is moved would lose its focus and reload its frames.
    let last;
    for (const { change, element } of rows) {
      const day = new Date(change.time).toDateString();
      if (!element.parentNode && last?.closest("section").dataset.day === day) last.after(element);
      else if (!element.parentNode) this.#listOf(day, last).prepend(element);
      last = element;
    }
  }

  #listOf(day, lastRow) {
    let section = [...this.#days.children].find((each) => each.dataset.day === day);
    if (!section) {
      section = h("section", { "data-day": day }, h("h2", dayName(day)), h("ul.card"));
      if (lastRow) lastRow.closest("section").after(section);
      else this.#days.prepend(section);
    }
    return section.lastChild;
  }
}

function dayName(day) {
  const ago = Math.round((new Date(new Date().toDateString()) - new Date(day)) / 86_400_000);
  return ["Today", "Yesterday"][ago] ?? new Date(day).toLocaleDateString(undefined, { dateStyle: "full" });
}
