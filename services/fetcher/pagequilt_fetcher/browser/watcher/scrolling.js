// Scrolling as a visitor would.

const MOST_STOPS = 80; // in one scroll to the bottom

const reached = new WeakMap(); // how far down each scroller has been
let sizeWhenScrolled = 0;
let isAway = false;

const page = () => document.scrollingElement ?? document.documentElement;
const jump = (scroller, top) => scroller.scrollTo({ top, behavior: "instant" });

function scrollers() {
  hearsScrolling ||= Boolean(window.onscroll || document.querySelector("[onscroll]"));
  if ((!hearsScrolling && !observed.size) || innerHeight < 2 || !page()) return [];
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 20 &&
    element.clientHeight > 20 &&
    element !== page() &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  return [page(), ...all("body, body *, :host *").filter(scrolls).slice(0, 10)];
}

const sizeOf = (list) => list.reduce((sum, each) => sum + each.scrollHeight, observed.size);

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.isConnected && bottom >= 0 && top <= innerHeight;
}

async function scrollDown(scroller) {
  if (scroller !== page() || window !== top) {
    scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  }
  const height = scroller.clientHeight;
  const bottom = scroller.scrollHeight - height;
  const from = Math.max(0, Math.min(reached.get(scroller) ?? 0, bottom) - height);
  const fewest = hearsScrolling ? (bottom - from) / MOST_STOPS : 0;
  const step = Math.max(height * 0.7, fewest, 1);
  for (let y = from, stops = 0; y < bottom + step; y += step) {
    jump(scroller, y);
    const matters = hearsScrolling || [...observed].some(isInView);
    if (y >= bottom || (matters && stops++ < MOST_STOPS)) await pause();
  }
  reached.set(scroller, bottom);
}

/** Gives the page its turn at this position, with time for a handler that is debounced. */
async function pause() {
  const before = new Set(timers.keys());
  await nextFrame();
  await nextFrame();
  const dues = [...timers].filter(([id, due]) => !before.has(id) && due < now() + 300);
  if (dues.length) await sleep(Math.max(...dues.map(([, due]) => due)) - now() + 1);
  finishAnimations();
  for (const [element, best] of restyled) {
    const shown = isInView(element) ? shownIn(element) : 0;
    if (shown > (best?.shown ?? 0)) {
      const attributes = [...element.attributes].map(({ name, value }) => [name, value]);
      restyled.set(element, { shown, attributes });
    }
  }
}

function shownIn(element) {
  const sample = [element, ...Array.prototype.slice.call(element.querySelectorAll("*"), 0, 20)];
  const hasContent = (each) => each.localName === "img" || each.textContent.trim();
  return sample.filter((each) => each.checkVisibility(SEEN) && hasContent(each)).length;
}

/** Some pages fade things in as they come into view, and out again as they leave. */
function bringBackFaded() {
  finishAnimations();
  for (const [element, best] of restyled) {
    const isFaded = best && element.checkVisibility() && shownIn(element) < best.shown;
    if (isFaded && !isInView(element)) {
      for (const name of ["class", "style"]) element.removeAttribute(name);
      for (const [name, value] of best.attributes) element.setAttribute(name, value);
    }
  }
  finishAnimations();
}
