// Changes to the DOM, in the document and its shadow roots, and waiting until they stop.

const QUIET_MS = 100;
const ANIMATION_MS = 1500; // a node that changes for longer is a clock or a ticker
const COUNTING_MS = 8000; // but a figure may take this long to count up to its value
const FIGURE = /^\D{0,4}\d[\d.,'’\s]*\D{0,8}$/;

const roots = [document];
let firstChanged = new WeakMap();
const restyled = new Map(); // nodes that scrolling restyled, with their most visible style
let lastChange = 0;
let hasScrolled = false;

const observer = new MutationObserver((records) => {
  const time = now();
  for (const { target, attributeName, addedNodes, removedNodes } of records) {
    if (attributeName?.startsWith("data-pagequilt")) continue;
    if (target instanceof SVGElement) noteStroke(outermostSvg(target));
    if (!firstChanged.has(target)) firstChanged.set(target, time);
    const grows = addedNodes.length > removedNodes.length && !isTextOnly(target);
    const patience = !attributeName && isFigure(target) ? COUNTING_MS : ANIMATION_MS;
    if (grows || time - firstChanged.get(target) < patience) lastChange = time;
    if (hasScrolled && attributeName && !restyled.has(target)) restyled.set(target, null);
  }
});
const isTextOnly = (node) => !node.firstElementChild;
const isFigure = (node) => isTextOnly(node) && FIGURE.test(node.textContent?.trim());
let isWatching = false;

function watch(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

const scrolledBoxes = new Set();

function welcome(root) {
  listen.call(root, "scroll", ({ target }) => scrolledBoxes.add(target), true);
  // Such content is not laid out until it is scrolled to.
  const layOut = ({ target }) => target.style.setProperty("content-visibility", "visible", "important");
  listen.call(root, "contentvisibilityautostatechange", layOut, true);
}

welcome(window);
spyOn(Element.prototype, "attachShadow", (_, __, root) => {
  roots.push(root);
  welcome(root);
  if (isWatching) watch(root);
});
const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);

function finishAnimations() {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    const { effect } = animation;
    if (Number.isFinite(effect?.getComputedTiming().endTime) && animation.playbackRate) {
      if (animation.playState === "running") animation.finish();
    } else if (animation.playState === "running" || animation.timeline !== document.timeline) {
      const fades = effect?.getKeyframes().some((keyframe) => keyframe.opacity > 0);
      animation.cancel();
      if (fades && effect.target?.checkVisibility(SEEN) === false) effect.target.style.opacity = 1;
    }
  }
}

/** Lazy images that already have their box can stay unloaded. */
function loadLazyContent() {
  for (const element of all("iframe[loading=lazy], img[loading=lazy]")) {
    const hasBox = element.offsetHeight > 1 && element.checkVisibility(SEEN);
    if (element.localName === "iframe" || !hasBox) element.loading = "eager";
  }
}

/** False if the page cannot get further without being drawn. */
async function quiet() {
  if (!isWatching) roots.forEach(watch);
  isWatching = true;
  const begun = now();
  const wait = () => Math.max(begun, lastChange, lastDue()) + QUIET_MS - now();
  // Judged only after a frame, so that on a busy machine overdue work has run.
  do {
    while (wait() > 0 && !(usesFrames && isHidden())) await sleep(Math.min(wait(), QUIET_MS));
    if (wantsDrawing()) return false;
    loadLazyContent();
    finishAnimations();
    await nextFrame();
  } while (wait() > 0);
  return true;
}
