// Choosing blocks of a snapshot: by pointer, by keyboard, or by ticking them in a list.
import { api, withQuery } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { hint } from "../kit/parts.js";
import { keepFitted } from "../page/fitting.js";
import { finder } from "./finder.js";
import { beside, narrower, wider } from "./moves.js";
import { Stage } from "./stage.js";
import { Wishes } from "./wishes.js";

const WIDEST_PREVIEW = 640; // pixels, as a tile of two columns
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
  #clicked = null; // the selector of the block that was last clicked on the page
  #fixed;
  #wishes = new Map(); // by selector
  #wishesShown = h("div.wishes-room");
  #previewTimer;
  #preview = h("div.preview", hint("Loading the page…"));
  #tally = h("p.faint.tally", { role: "status" });
  #popUpsShown = h("label.tick.faint", { hidden: true }, h("input", { type: "checkbox", onchange: ({ target }) => this.#stage.showPopUps(target.checked) }), "Show the page's pop-ups");
  #status = h("p.unseen", { role: "status" });

  /**
   * `offers` are the source's components. `takes` is the form that acts on the choice.
   * With `fixed`, a component, the block is chosen already and only its parts are.
   */
  constructor({ sourceId, snapshot, offers, takes, takesSeveral, fixed, sought, signal }) {
    this.#fixed = fixed;
    this.#address = (view, query) => withQuery(`/v1/sources/${sourceId}/snapshot/${view}`, { snapshot, ...query });
    this.#offers = offers.filter((offer) => offer.selector);
    this.#stage = new Stage(this.#address("page"), signal);
    const started = this.#stage.loaded.then(() => this.#start(takes));
    keepFitted(this.#preview);
    const take = (element) => {
      this.#aim = element;
      this.#choose(element.dataset.pqSelector, { reveal: true });
    };
    this.element = h(
      "div.picker",
      this.#stage.element,
      h(
        "section.card.panel",
        { "aria-label": "Your choice" },
        !fixed && finder(this.#stage, started, take, sought),
        this.#popUpsShown,
        this.#preview,
        this.#status,
        h(
          "div.actions",
          button("Widen", () => this.#move(wider), ".small"),
          button("Narrow", () => this.#move(narrower, this.#aim), ".small"),
          h("span.faint", "or ↑ ↓, and ← → for neighbours"),
        ),
        this.#wishesShown,
        takes,
        this.#tally,
        !fixed && [
          h("h2", "Blocks found on this page"),
          this.#offers.length
            ? h("ul.offers", this.#offers.map((offer) => this.#offerRow(offer, takesSeveral)))
            : hint("None stands out, but you can click any part of the page."),
        ],
      ),
    );
  }

  /** The ticked blocks and the chosen one, each with the user's wishes. */
  picks() {
    const pick = async (selector) => ({ selector, wishes: await this.#wishes.get(selector)?.fields() });
    return Promise.all(this.#picked.map(pick));
  }

  get #picked() {
    return [...new Set([...this.#ticked, this.#chosen])].filter(Boolean);
  }

  /** The preview shows one block, so say so when more will be added. */
  #showTally() {
    const nameOf = (selector) => this.#offers.find((offer) => offer.selector === selector)?.title ?? "the block above";
    const names = this.#picked.map(nameOf);
    const listed = names.join(names.some((name) => name.includes(",")) ? "; " : ", ");
    this.#tally.textContent = names.length > 1 ? `Adds ${names.length} blocks: ${listed}${listed.endsWith("…") ? "" : "."}` : "";
  }

  /** The chosen block's wishes, while clicks and keys choose its parts. */
  get #ignoring() {
    const wishes = this.#wishes.get(this.#chosen);
    return wishes?.isIgnoring ? wishes : null;
  }

  #start(takes) {
    const stage = this.#stage;
    stage.wrapBareText(this.#offers);
    this.#elements = stage.pickable();
    this.#popUpsShown.hidden = !stage.popUps.length;
    this.#offered = new Set(this.#offers.map(({ selector }) => this.#elements.get(selector)));
    stage.outline({ offered: [...this.#offered] });
    const invitation = this.#elements.size ? "Click a block of the page. Click again for a part of it." : "The page cannot be shown. Choose from the list.";
    if (this.#fixed) {
      this.#choose(this.#fixed.selector, { reveal: true });
      this.#wishesFor(this.#chosen).startIgnoring();
    } else if (this.#chosen) this.#choose(this.#chosen);
    else fill(this.#preview, hint(invitation));

    const pointedAt = (event) => (this.#ignoring ? this.#partOfChosen(stage.elementAt(event)) : !this.#fixed && this.#blockAt(event));
    stage.element.onpointermove = (event) => stage.outline({ pointed: [pointedAt(event)] });
    stage.element.onpointerleave = () => stage.outline({ pointed: [] });
    stage.element.onclick = (event) => {
      if (event.detail > 1 && !this.#ignoring) return; // a double click does not ask for a part
      this.#aim = stage.elementAt(event);
      const element = pointedAt(event);
      if (element && this.#ignoring) this.#ignoring.toggle(element);
      else if (element) this.#choose((this.#clicked = element.dataset.pqSelector));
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

  /** The innermost offered block at the pointer; inside the chosen block or with Shift held, the very element. */
  #blockAt(event) {
    const exact = this.#stage.elementAt(event);
    // In JSON, XML or CSV, a click on a value means that value.
    const value = exact?.closest(":is(td, span)[data-pq-selector^='[data-pointer']");
    if (value) return value;
    for (let element = exact; element && !event.shiftKey; element = element.parentElement) {
      if (element === this.#elements.get(this.#chosen)) break;
      if (this.#offered.has(element)) return element;
    }
    return exact;
  }

  #partOfChosen(element) {
    const block = this.#elements.get(this.#chosen);
    return element && element !== block && block?.contains(element) ? element : null;
  }

  #move(move, argument) {
    if (this.#ignoring) {
      const first = () => narrower(this.#elements.get(this.#chosen));
      return this.#ignoring.moveLast((last) => this.#partOfChosen(last ? move(this.#elements.get(last), argument) : first()));
    }
    if (this.#fixed) return;
    const from = this.#elements.get(this.#chosen);
    const to = from ? move(from, argument) : ([...this.#offered].find(Boolean) ?? this.#stage.document.body);
    if (to?.dataset.pqSelector) this.#choose(to.dataset.pqSelector, { reveal: true });
  }

  #choose(selector, { reveal = false } = {}) {
    const element = this.#elements.get(selector);
    this.#rows.get(this.#chosen)?.removeAttribute("aria-current");
    this.#rows.get(selector)?.setAttribute("aria-current", "true");
    this.#chosen = selector;
    this.#showTally();
    const toggle = this.#popUpsShown.control;
    if (!toggle.checked && this.#stage.popUps.some((popUp) => popUp.contains(element))) toggle.click();
    if (element && reveal) this.#stage.reveal(element);
    this.#stage.outline({ chosen: [element], pointed: [], ignored: [] });
    this.#wishesShown.inert = true; // they are still the last block's
    this.#status.textContent = `Chosen: ${element?.innerText?.slice(0, 100) || "a block without text"}`;
    clearTimeout(this.#previewTimer);
    this.#previewTimer = setTimeout(() => {
      const source = this.#address("preview", { selector });
      const frame = h("iframe", { src: source, title: "Preview of the tile", sandbox: "allow-same-origin" });
      frame.style.setProperty("--widening", this.#wideningFor(element));
      fill(this.#preview, frame);
      fill(this.#wishesShown, this.#wishesFor(selector).element).inert = false;
      this.#outlineIgnored();
    }, PREVIEW_DELAY_MS);
  }

  /** A large block gets a wider tile than the panel is, so its preview is scaled down. */
  #wideningFor(element) {
    const { width = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    const isLarge = height > this.#preview.clientHeight;
    return isLarge ? Math.max(1, Math.min(width, WIDEST_PREVIEW) / this.#preview.clientWidth) : 1;
  }

  #wishesFor(selector) {
    if (!this.#wishes.has(selector)) {
      const ask = (view, query) => api.get(this.#address(view, { selector, ...query }));
      const pinned = this.#offers.find((offer) => offer.pinned && offer.selector === selector);
      const known = this.#fixed ?? (pinned && api.get(`/v1/components/${pinned.id}`));
      this.#wishes.set(selector, new Wishes(ask, () => this.#outlineIgnored(), known));
    }
    return this.#wishes.get(selector);
  }

  #outlineIgnored() {
    const selectors = this.#wishes.get(this.#chosen)?.ignoredSelectors ?? [];
    this.#stage.outline({ ignored: selectors.map((selector) => this.#elements.get(selector)) });
  }

  #offerRow({ selector, title, preview, pinned }, canTick) {
    const name = title || "Untitled block";
    const choose = button([h("span", name, pinned && " (followed)"), h("span.faint", preview)], () => this.#choose(selector, { reveal: true }));
    choose.onpointerenter = () => this.#stage.outline({ pointed: [this.#elements.get(selector)] });
    this.#rows.set(selector, choose);
    const onchange = ({ target }) => {
      // Ticking adds to the choice, so a block that was just clicked stays in it.
      const clicked = target.checked && this.#clicked === this.#chosen && this.#rows.get(this.#clicked);
      if (clicked && this.#clicked !== selector) {
        clicked.previousElementSibling.checked = true;
        this.#ticked.add(this.#clicked);
      }
      this.#clicked = null;
      if (target.checked) this.#ticked.add(selector);
      else this.#ticked.delete(selector);
      this.#stage.outline({ ticked: [...this.#ticked].map((each) => this.#elements.get(each)) });
      // The chosen block is added too, so an unticked one gives way to one that is still ticked.
      const next = target.checked || selector === this.#chosen ? [...this.#ticked].at(-1) : null;
      if (next) this.#choose(next, { reveal: true });
      this.#showTally();
    };
    return h("li", canTick && h("input", { type: "checkbox", "aria-label": `Tick ${name}`, onchange }), choose);
  }
}
