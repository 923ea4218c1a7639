// Whether the tab must be drawn. That is a quarter of the work, so it stays hidden if it can.

const isHidden = Object.getOwnPropertyDescriptor(Document.prototype, "hidden").get.bind(document);
let usesFrames = false;
Object.defineProperties(Document.prototype, {
  hidden: { get: () => false },
  visibilityState: { get: () => "visible" },
  hasFocus: { value: () => true },
});
listen.call(window, "visibilitychange", (event) => event.stopImmediatePropagation(), true);
const useFrames = () => (usesFrames = true);
spyOn(window, "requestAnimationFrame", useFrames);
spyOn(window, "requestIdleCallback", useFrames);
spyOn(ResizeObserver.prototype, "observe", useFrames);
spyOn(HTMLElement.prototype, "focus", useFrames); // these scroll, which only drawn frames report
for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
  spyOn(Element.prototype, name, useFrames);
}
for (const name of ["scrollTop", "scrollLeft"]) spyOnSetter(Element.prototype, name, useFrames);

const isSkipped = (element) =>
  !element.checkVisibility({ contentVisibilityAuto: true }) && element.checkVisibility();
const wantsDrawing = () =>
  isHidden() &&
  (usesFrames ||
    hearsScrolling ||
    observed.size > 0 ||
    Boolean(window.onscroll || location.hash) ||
    all("[onscroll], [autofocus], [loading=lazy], object, embed").length > 0 ||
    roots.some((root) => root.getAnimations().length) ||
    all("*").some(isSkipped));

// A frame that is out of view is never drawn.
const nextFrame = () =>
  new NativePromise((wake) => {
    onFrame(() => setTimer(wake));
    setTimer(wake, isHidden() ? 0 : window === top ? 5000 : 200);
  });
