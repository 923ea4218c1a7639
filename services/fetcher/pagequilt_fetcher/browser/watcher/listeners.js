// What the page listens for: scrolling, parts that come into view, and clicks that lead away.

const NAVIGATES = /location|open\s*\(|State\s*\(/;

const observed = new Set();
const clickHandlers = new Map();
let hearsScrolling = false;

function noteListener(target, type, handler) {
  if (type === "scroll" || type === "scrollend") hearsScrolling = true;
  if (type === "click" && target instanceof Element && typeof handler === "function") {
    const source = sourceOf(handler);
    if (source.length < 2000 && NAVIGATES.test(source)) clickHandlers.set(target, source);
  }
}

spyOn(EventTarget.prototype, "addEventListener", (self, args) => noteListener(self, ...args));
spyOnSetter(HTMLElement.prototype, "onclick", (self, [code]) => {
  noteListener(self, "click", code);
  // React sets an empty handler, and keeps the real one among the element's props.
  queueMicrotask(() => {
    const props = Object.keys(self).find((key) => key.startsWith("__reactProps"));
    if (props) noteListener(self, "click", self[props].onClick);
  });
});
for (const owner of [window, Document.prototype, HTMLElement.prototype]) {
  spyOnSetter(owner, "onscroll", () => (hearsScrolling = true));
}
spyOn(IntersectionObserver.prototype, "observe", (_, [target]) => observed.add(target));
