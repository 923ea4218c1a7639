// What the user says of one chosen block: thing or place, and the parts that don't count.
import { button, fill, h } from "../kit/dom.js";
import { count } from "../kit/parts.js";

export class Wishes {
  element = h("div.wishes");
  isIgnoring = false; // clicks on the page then choose parts
  #ask;
  #onChange;
  #words = null;
  #follows; // only if the user has said which
  #parts = []; // each has a selector, a text and the selectors of its elements
  #hasEditedParts = false;
  #failure = "";
  #work = Promise.resolve();

  /** `ask(view, query)` asks the API about this block. `known` is its component, if it has one. */
  constructor(ask, onChange, known) {
    this.#ask = ask;
    this.#onChange = onChange;
    this.#inTurn(async () => {
      const component = await known;
      this.#words = await ask("description");
      this.#words.follows = component?.follows ?? this.#words.follows;
      for (const { selector, text, count } of component?.ignored ?? []) {
        const found = count > 0 && (await ask("part", { part: selector }).catch(() => null));
        this.#parts.push({ text, one: found || { selector, count: 0, elements: [] } });
      }
    });
  }

  /** The fields for the API, once every click has been worked out. */
  async fields() {
    await this.#work;
    return { follows: this.#follows, ignore: this.#hasEditedParts ? this.#parts.map((part) => chosen(part).selector) : undefined };
  }

  get ignoredSelectors() {
    return this.#parts.flatMap((part) => chosen(part).elements);
  }

  startIgnoring(isIgnoring = true) {
    this.isIgnoring = isIgnoring;
    this.#show();
  }

  /** Ignore an element; or count it again, if it is in a part that is ignored. */
  toggle(element) {
    this.#editParts(async () => {
      const holds = (selector) => element.closest(`[data-pq-selector="${CSS.escape(selector)}"]`);
      const others = this.#parts.filter((part) => !chosen(part).elements.some(holds));
      this.#parts = others.length < this.#parts.length ? others : [...others, await this.#partAt(element)];
    });
  }

  /** `step` leads from the selector of the part that was chosen last to an element to take instead. */
  moveLast(step) {
    this.#editParts(async () => {
      const last = this.#parts.at(-1)?.isNew && this.#parts.at(-1);
      const element = step(last?.one?.selector);
      if (element) this.#parts = [...this.#parts.filter((part) => part !== last), await this.#partAt(element)];
    });
  }

  async #partAt(element) {
    const { repeated, ...one } = await this.#ask("part", { part: element.dataset.pqSelector });
    return { text: element.innerText?.slice(0, 80), one, repeated, isEverywhere: Boolean(repeated), isNew: true };
  }

  #editParts(edit) {
    this.#inTurn(async () => {
      await edit();
      this.#hasEditedParts = true;
    });
  }

  #inTurn(task) {
    this.#work = this.#work.then(async () => {
      this.#failure = "";
      await task().catch((error) => (this.#failure = error.message));
      this.#show();
    });
  }

  #show() {
    const controls = () => [...this.element.querySelectorAll("button")];
    const focused = controls().indexOf(document.activeElement);
    fill(
      this.element,
      this.#words && this.#followsRow(),
      h(
        "div.wish",
        h("span.faint", this.isIgnoring ? "Click the parts that don't count." : "A counter or a clock in it?"),
        button(this.isIgnoring ? "Done" : "Ignore parts", () => this.startIgnoring(!this.isIgnoring), ".small"),
      ),
      this.#parts.length > 0 && h("ul", { "aria-label": "Ignored parts" }, this.#parts.map((part) => this.#partRow(part))),
      h("p.notice.bad", { role: "alert" }, this.#failure),
    );
    if (focused >= 0) (controls()[focused] ?? controls().at(-1)).focus();
    this.#onChange();
  }

  #followsRow() {
    const follows = this.#follows ?? this.#words.follows;
    const turn = () => {
      this.#follows = otherThan(follows);
      this.#show();
    };
    const other = this.#words[otherThan(follows)];
    return h(
      "div.wish",
      h("span", { role: "status" }, "Follows ", h("b", this.#words[follows])),
      button(`Follow the ${otherThan(follows)}`, turn, ".small", { title: `Follow ${other} instead` }),
    );
  }

  #partRow(part) {
    const elements = chosen(part).count;
    const name = part.text || "A part without text";
    const spread = () => this.#editParts(async () => (part.isEverywhere = !part.isEverywhere));
    const drop = () => this.#editParts(async () => (this.#parts = this.#parts.filter((each) => each !== part)));
    return h(
      "li.wish",
      h("span", h("s", name), " ", h("span.faint", elements > 1 && `and ${count(elements - 1, "other")}`, elements === 0 && "not found now")),
      part.repeated && button(part.isEverywhere ? "Only this one" : "In every item", spread, ".small"),
      button("✕", drop, ".icon", { "aria-label": `Count ${name} again` }),
    );
  }
}

const chosen = (part) => (part.isEverywhere ? part.repeated : part.one);
export const otherThan = (follows) => (follows === "thing" ? "place" : "thing");
