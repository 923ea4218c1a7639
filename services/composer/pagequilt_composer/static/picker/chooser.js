// Choosing blocks of a snapshot: by pointer, by keyboard, or by ticking them in a list.
import { withQuery } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { hint } from "../kit/parts.js";
import { beside, narrower, tileSizeFor, wider } from "./moves.js";
import { Stage } from "./stage.js";

const PREVIEW_DELAY_MS = 120; // so that holding a key down does not ask for every block passed

export class Chooser {
  #stage;
  #address;
  #offers;
  #elements = new Map();
  #offered = new Set();
  #ticked = new Set();
  #rows = new Map();
  #chosen = null; // a selector
  #aim = null;
  #previewTimer;
  #preview = h("div.preview", hint("Loading the page…"));
  #status = h("p.unseen", { role: "status" });

  /** `offers` are the source's components. `takes` is the form that acts on the choice. */
  constructor({ sourceId, snapshot, offers, takes, takesSeveral, signal }) {
    this.#address = (view, query) => withQuery(`/v1/sources/${sourceId}/snapshot/${view}`, { snapshot, ...query });
    this.#offers = offers.filter((offer) => offer.selector);
    this.#stage = new Stage(this.#address("page"), signal);
    this.#stage.loaded.then(() => this.#start(takes));
    this.element = h(
      "div.picker",
      this.#stage.element,
      h(
        "section.card.panel",
        { "aria-label": "Your choice" },
        this.#preview,
        this.#status,
        h(
          "div.actions",
          button("Widen", () => this.#move(wider), ".small"),
          button("Narrow", () => this.#move(narrower, this.#aim), ".small"),
          h("span.faint", "or ↑ ↓, and ← → for neighbours"),
        ),
        takes,
        h("h2", "Blocks found on this page"),
        this.#offers.length
          ? h("ul.offers", this.#offers.map((offer) => this.#offerRow(offer, takesSeveral)))
          : hint("None stands out, but you can click any part of the page."),
      ),
    );
  }

  /** The ticked blocks, or else the chosen one, each with a tile size that suits it. */
  get picks() {
    const selectors = this.#ticked.size ? [...this.#ticked] : [this.#chosen].filter(Boolean);
    return selectors.map((selector) => ({ selector, size: tileSizeFor(this.#elements.get(selector)) }));
  }

  #start(takes) {
    const stage = this.#stage;
    this.#elements = stage.pickable();
    this.#offered = new Set(this.#offers.map(({ selector }) => this.#elements.get(selector)));
    stage.outline({ offered: [...this.#offered] });
    const invitation = this.#elements.size ? "Click a block of the page." : "The page cannot be shown. Choose from the list.";
    if (this.#chosen) this.#choose(this.#chosen);
    else fill(this.#preview, hint(invitation));

    stage.element.onpointermove = (event) => stage.outline({ pointed: [this.#blockAt(event)] });
    stage.element.onpointerleave = () => stage.outline({ pointed: [] });
    stage.element.onclick = (event) => {
      this.#aim = stage.elementAt(event);
      if (this.#aim) this.#choose(this.#blockAt(event).dataset.pqSelector);
    };
    const keys = {
      ArrowUp: () => this.#move(wider),
      ArrowDown: () => this.#move(narrower, this.#aim),
      ArrowLeft: () => this.#move(beside, -1),
      ArrowRight: () => this.#move(beside, 1),
      Enter: () => takes.requestSubmit(),
    };
    stage.element.onkeydown = (event) => {
      if (!keys[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    };
  }

  /** The innermost offered block at the pointer; with Shift held, the very element. */
  #blockAt(event) {
    const exact = this.#stage.elementAt(event);
    for (let element = exact; element && !event.shiftKey; element = element.parentElement) {
      if (this.#offered.has(element)) return element;
    }
    return exact;
  }

  #move(move, argument) {
    const from = this.#elements.get(this.#chosen);
    const to = from ? move(from, argument) : ([...this.#offered].find(Boolean) ?? this.#stage.document.body);
    if (to?.dataset.pqSelector) this.#choose(to.dataset.pqSelector, { reveal: true });
  }

  #choose(selector, { reveal = false } = {}) {
    const element = this.#elements.get(selector);
    this.#rows.get(this.#chosen)?.removeAttribute("aria-current");
    this.#rows.get(selector)?.setAttribute("aria-current", "true");
    this.#chosen = selector;
    if (element && reveal) this.#stage.reveal(element);
    this.#stage.outline({ chosen: [element], pointed: [] });
    this.#status.textContent = `Chosen: ${element?.innerText?.slice(0, 100) || "a block without text"}`;
    clearTimeout(this.#previewTimer);
    this.#previewTimer = setTimeout(() => {
      const source = this.#address("preview", { selector });
      fill(this.#preview, h("iframe", { src: source, title: "Preview of the tile", sandbox: "allow-same-origin" }));
    }, PREVIEW_DELAY_MS);
  }

  #offerRow({ selector, title, preview, pinned }, canTick) {
    const name = title || "Untitled block";
    const choose = button([h("span", name, pinned && " (followed)"), h("span.faint", preview)], () => this.#choose(selector, { reveal: true }));
    choose.onpointerenter = () => this.#stage.outline({ pointed: [this.#elements.get(selector)] });
    this.#rows.set(selector, choose);
    const onchange = ({ target }) => {
      if (target.checked) this.#ticked.add(selector);
      else this.#ticked.delete(selector);
      this.#stage.outline({ ticked: [...this.#ticked].map((each) => this.#elements.get(each)) });
      if (target.checked) this.#choose(selector, { reveal: true });
    };
    return h("li", canTick && h("input", { type: "checkbox", "aria-label": `Tick ${name}`, onchange }), choose);
  }
}
