// The snapshot with outlines over it. The frame itself takes no input: pointer, scrolling and
// drawing all stay in our document, where nothing of the fetched page can interfere.
import { fill, h } from "../kit/dom.js";
import { elementMeantAt, popUpsIn, unlock } from "./covers.js";

const DESKTOP_WIDTH = 1280; // what most pages are laid out for
const WIDEST_PAGE = 1600; // beyond this it is a carousel that sticks out, not the page
// A snapshot shows the parts that a desktop does, which would cover each other in a phone's layout.
const NARROWEST_PAGE = 1024;
const PHONE_WIDTH = 700;
const SETTLING_FRAMES = 12;
const BARE_TEXT = ":is(*, .bare-text)"; // ends the selector of text that has no element

/** Words that were found may run over two lines. */
const placesOf = (part) => (part.nodeType ? [part.getBoundingClientRect()] : [...part.getClientRects()]);

export class Stage {
  #frame;
  #outlines = h("div");
  #window;
  #sheet;
  #scale = 1;
  #marks = {};
  #settling;
  #sizes;
  popUps = []; // put out of the way until they are asked for

  constructor(url, signal) {
    this.#frame = h("iframe", { src: url, title: "The page", sandbox: "allow-same-origin", inert: true, scrolling: "no" });
    this.#window = h("div.window", this.#frame, this.#outlines);
    this.#sheet = h("div", this.#window);
    this.element = h(
      "div.stage",
      { tabindex: 0, role: "application", "aria-label": "The page. Arrow keys choose a block, and Enter takes it.", autofocus: true },
      this.#sheet,
    );
    this.loaded = new Promise((resolve) => (this.#frame.onload = resolve)).then(() => this.#prepare());
    this.element.onscroll = () => this.#follow();
    this.element.addEventListener("wheel", (event) => this.#scrollInnerBox(event), { passive: false });
    this.#sizes = new ResizeObserver((changes) => (changes.some(({ target }) => target === this.element) ? this.#fit() : this.#follow()));
    this.#sizes.observe(this.element);
    signal.addEventListener("abort", () => this.#sizes.disconnect());
  }

  get document() {
    return this.#frame.contentDocument;
  }

  /** The elements that can be picked, by their selector in the stored snapshot. */
  pickable() {
    return new Map([...this.document.querySelectorAll("[data-pq-selector]")].map((each) => [each.dataset.pqSelector, each]));
  }

  /** An offered stock line may be bare text. It gets an element here, to be outlined and clicked. */
  wrapBareText(offers) {
    for (const { selector, preview } of offers.filter((offer) => offer.selector.endsWith(BARE_TEXT))) {
      const around = this.pickable().get(selector.slice(0, -BARE_TEXT.length));
      const line = [...(around?.childNodes ?? [])].find((each) => each.data?.trim().replace(/\s+/g, " ") === preview);
      if (!line) continue;
      const wrapper = this.document.createElement("span");
      wrapper.dataset.pqSelector = selector;
      line.replaceWith(wrapper);
      wrapper.append(line);
    }
  }

  elementAt({ clientX, clientY }) {
    const { left, top } = this.#window.getBoundingClientRect();
    const found = this.document && elementMeantAt(this.document, (clientX - left) / this.#scale, (clientY - top) / this.#scale);
    return found?.closest("body[data-pq-selector], body [data-pq-selector]") ?? null;
  }

  /** `marks` gives, for a kind of outline, the elements that have it. */
  outline(marks) {
    Object.assign(this.#marks, marks);
    this.#draw();
  }

  /** A huge page lays out what comes into view, which moves the element, so that takes a few frames. */
  reveal(element, framesLeft = this.document.documentElement.hasAttribute("data-pq-huge") ? SETTLING_FRAMES : 0) {
    cancelAnimationFrame(this.#settling);
    if (framesLeft) this.#settling = requestAnimationFrame(() => this.reveal(element, framesLeft - 1));
    element.scrollIntoView({ block: "nearest", behavior: "instant", container: "nearest" });
    this.#sheet.style.height = `${this.document.scrollingElement.scrollHeight * this.#scale}px`;
    const { top } = element.getBoundingClientRect();
    const view = this.document.defaultView;
    this.element.scrollTop = (view.scrollY + (top < 0 || top > view.innerHeight ? top : 0)) * this.#scale;
    this.#follow();
  }

  showPopUps(shown) {
    for (const popUp of this.popUps) popUp.toggleAttribute("data-pq-aside", !shown);
    this.#draw();
  }

  #prepare() {
    if (!this.document?.body) return;
    unlock(this.document);
    this.#sizes.observe(this.document.body);
    this.#fit();
    this.popUps = popUpsIn(this.document);
    this.showPopUps(false);
  }

  #fit() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width) return;
    const layOutAt = (pageWidth) => {
      this.#scale = width / pageWidth;
      Object.assign(this.#frame.style, { width: `${pageWidth}px`, height: `${height / this.#scale}px`, transform: `scale(${this.#scale})` });
    };
    this.#window.style.height = `${height}px`;
    const usual = width < PHONE_WIDTH ? NARROWEST_PAGE : Math.max(width, DESKTOP_WIDTH);
    layOutAt(usual);
    // A page that does not fit is shrunk until it does, since the stage scrolls only down.
    const needed = this.document?.scrollingElement?.scrollWidth;
    if (needed > usual) layOutAt(Math.min(needed, Math.max(usual, WIDEST_PAGE)));
    this.#follow();
  }

  #follow() {
    const root = this.document?.scrollingElement;
    if (!root) return;
    this.#sheet.style.height = `${root.scrollHeight * this.#scale}px`;
    root.scrollTo({ top: this.element.scrollTop / this.#scale, behavior: "instant" });
    this.#draw();
  }

  #scrollInnerBox(event) {
    for (let box = this.elementAt(event); box && box !== this.document.scrollingElement; box = box.parentElement) {
      if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue;
      const before = box.scrollTop;
      box.scrollBy({ top: event.deltaY, behavior: "instant" });
      if (box.scrollTop === before) continue;
      event.preventDefault();
      return this.#draw();
    }
  }

  #draw() {
    const boxes = Object.entries(this.#marks).flatMap(([kind, elements]) =>
      elements.filter(Boolean).flatMap(placesOf).map((place) => {
        const box = h(`div.outline.${kind}`);
        for (const side of ["left", "top", "width", "height"]) box.style[side] = `${place[side] * this.#scale}px`;
        return place.width > 0 && place.height > 0 && box;
      }),
    );
    fill(this.#outlines, boxes);
  }
}
