// Runs in every frame before the page's own scripts. It learns when the page has finished
// changing, scrolls as a visitor would, and writes down what a snapshot of the DOM would miss.
(() => {
  const QUIET_MS = 100;
  const TIMERS_MS = 3500; // of delay, summed over a callback's repeats; the rest is polling
  const REDIRECT_TIMERS_MS = 10000;
  const MOST_REPEATS = 50;
  const ANIMATION_MS = 1500; // a node that changes for longer is a clock or a ticker
  const COUNTING_MS = 8000; // but a figure may take this long to count up to its value
  const FIGURE = /^\D{0,4}\d[\d.,'’\s]*\D{0,8}$/;
  const MOST_STOPS = 80; // in one scroll to the bottom
  const REDIRECTS = /location(\.href)?\s*=[^=]|location\.(assign|replace)/;
  const NAVIGATES = /location|open\s*\(|State\s*\(/;
  const SEEN = { opacityProperty: true, visibilityProperty: true };

  const setTimer = setTimeout.bind(window);
  const clearTimer = clearTimeout.bind(window);
  const onFrame = requestAnimationFrame.bind(window);
  const now = performance.now.bind(performance);
  const listen = EventTarget.prototype.addEventListener;
  const NativePromise = Promise;
  const sleep = (ms) => new NativePromise((wake) => setTimer(wake, ms));
  // A frame that is out of view is never drawn.
  const nextFrame = () =>
    new NativePromise((wake) => {
      onFrame(() => setTimer(wake));
      setTimer(wake, isHidden() ? 0 : window === top ? 5000 : 200);
    });

  /** Has `note(self, args, result)` called after each call of a built-in. */
  function spyOn(owner, name, note) {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = Reflect.apply(original, self, args);
        note(self, args, result);
        return result;
      },
    });
  }

  function spyOnSetter(owner, name, note) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    spyOn(property, "set", note);
    Object.defineProperty(owner, name, property);
  }

  const sourceOf = (code) =>
    typeof code === "function" ? Function.prototype.toString.call(code) : `${code}`;

  // A service worker would load pages unchecked. Bypassing it instead turns the memory cache off.
  delete Navigator.prototype.serviceWorker;

  // Drawing. It is a quarter of the work, so a tab stays hidden unless its page depends on it.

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

  // Timers.

  const timers = new Map(); // those worth waiting for, with when each is due
  const repeats = new Map();
  let isScrolling = false;
  const patienceFor = (source) => (REDIRECTS.test(source) ? REDIRECT_TIMERS_MS : TIMERS_MS);

  spyOn(window, "setTimeout", (_, [code, ms], id) => {
    const delay = Math.max(0, Number(ms) || 0);
    const source = sourceOf(code).slice(0, 1000);
    const count = (repeats.get(delay + source) ?? 0) + 1;
    repeats.set(delay + source, count);
    const isEarly = count <= MOST_REPEATS && count * delay <= patienceFor(source);
    if (isEarly || (isScrolling && delay <= 500)) timers.set(id, now() + delay);
  });
  spyOn(window, "setInterval", (_, [code, ms], id) => {
    const delay = Math.max(4, Number(ms) || 0);
    const ticks = Math.min(MOST_REPEATS, Math.floor(patienceFor(sourceOf(code)) / delay));
    timers.set(id, now() + ticks * delay);
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    spyOn(window, name, (_, [id]) => timers.delete(id));
  }

  // A worker is given as long as a timer to send its first result.
  window.Worker = new Proxy(Worker, {
    construct(original, args, subclass) {
      const worker = Reflect.construct(original, args, subclass);
      timers.set(worker, now() + TIMERS_MS);
      listen.call(worker, "message", () => timers.has(worker) && timers.set(worker, now()));
      return worker;
    },
  });

  function lastDue() {
    let last = 0;
    for (const due of timers.values()) last = Math.max(last, due);
    return last;
  }

  // Changes to the DOM.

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

  // Charts. They grow into place, and a canvas does so without a change to the DOM.

  const GROWING_MS = 2500; // a drawing that changes for longer is an animation
  const REST_MS = 800; // after which a stroke begins a new picture
  const ICON_PIXELS = 48;
  const MOST_PIXEL_CHARACTERS = 2_000_000; // for all canvases of a frame
  const LARGE_PNG_CHARACTERS = 100_000;
  const strokes = new WeakMap(); // for each drawing, when its last pictures were begun
  const animated = new WeakSet();
  const outermostSvg = (part) => (part.ownerSVGElement ? outermostSvg(part.ownerSVGElement) : part);

  function noteStroke(drawing) {
    const time = now();
    const { starts, last } = strokes.get(drawing) ?? { starts: [], last: -Infinity };
    if (time - last > REST_MS) starts.splice(0, starts.push(time) - 3);
    strokes.set(drawing, { starts, last: time });
    const ticks = Math.abs(starts[0] + starts[2] - 2 * starts[1]) < 200; // evenly, as a clock does
    if (ticks || time - starts.at(-1) > GROWING_MS) animated.add(drawing);
    if (!animated.has(drawing)) lastChange = time;
  }

  let watchesStrokes = false;
  HTMLCanvasElement.prototype.getContext = new Proxy(HTMLCanvasElement.prototype.getContext, {
    apply(original, canvas, [kind, options]) {
      if (!watchesStrokes) watchStrokes();
      // WebGL would discard each picture once it is on the screen.
      const kept = /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options;
      return original.call(canvas, kind, kept);
    },
  });

  function watchStrokes() {
    watchesStrokes = true;
    const note = ({ canvas }) => canvas.isConnected && noteStroke(canvas);
    for (const name of ["clearRect", "fillRect", "fill", "stroke", "drawImage", "putImageData"]) {
      spyOn(CanvasRenderingContext2D.prototype, name, note);
    }
    for (const kind of [WebGLRenderingContext, WebGL2RenderingContext]) spyOn(kind.prototype, "clear", note);
  }

  /** Empty if it is blank, or holds another site's picture, which no script may read. */
  function pixelsOf(canvas) {
    const blank = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
    try {
      const png = canvas.toDataURL();
      if (png === blank.toDataURL()) return "";
      return png.length > LARGE_PNG_CHARACTERS ? canvas.toDataURL("image/webp", 0.85) : png;
    } catch {
      return "";
    }
  }

  function writeDownDrawings() {
    let room = MOST_PIXEL_CHARACTERS;
    for (const drawing of all("canvas, svg:not(svg svg)")) {
      const { width, height } = drawing.getBoundingClientRect();
      const isAnimated = drawing.toggleAttribute("data-pagequilt-animated", animated.has(drawing));
      if (drawing.localName === "canvas") {
        const isWallpaper = isAnimated && width >= innerWidth - 20 && getComputedStyle(drawing).position !== "static";
        const pixels = width && !isWallpaper && pixelsOf(drawing);
        if (!pixels || pixels.length > room) continue;
        room -= pixels.length;
        drawing.setAttribute("data-pagequilt-pixels", pixels);
      } else if (Math.max(width, height) <= ICON_PIXELS || !Math.min(width, height)) continue;
      drawing.setAttribute("data-pagequilt-drawing", `${Math.round(width)} ${Math.round(height)}`);
    }
  }

  // Scrolling.

  const observed = new Set();
  const clickHandlers = new Map();
  const reached = new WeakMap(); // how far down each scroller has been
  let hearsScrolling = false;
  let sizeWhenScrolled = 0;
  let isAway = false;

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

  // What a snapshot would miss.

  const editedSheets = new Set();
  for (const name of ["insertRule", "deleteRule", "addRule"]) {
    spyOn(CSSStyleSheet.prototype, name, (sheet) => editedSheets.add(sheet));
  }
  const cssOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");

  function writeDown(withStyles) {
    for (const [element, source] of clickHandlers) element.setAttribute("data-pagequilt-click", source);
    if (withStyles) writeDownDrawings();
    if (!withStyles || window !== top) return;
    for (const sheet of editedSheets) {
      if (sheet.ownerNode?.localName === "style") {
        sheet.ownerNode.setAttribute("data-pagequilt-css", cssOf(sheet));
      }
    }
    const adopted = [...document.adoptedStyleSheets].map(cssOf).join("\n");
    if (adopted) document.documentElement.setAttribute("data-pagequilt-css", adopted);
  }

  function report(withStyles) {
    if (hasScrolled && !isAway) bringBackFaded();
    // A snapshot does not say how far a box is scrolled, so its start would seem cut off.
    for (const box of isAway ? [] : scrolledBoxes) {
      const canScroll = box instanceof Element && /auto|scroll/.test(getComputedStyle(box).overflow);
      if (canScroll) box.scrollTo({ top: 0, left: 0, behavior: "instant" });
    }
    writeDown(withStyles);
    const list = scrollers();
    return {
      elements: roots.reduce((sum, root) => sum + root.querySelectorAll("*").length, 0),
      hasMoreBelow: list.length > 0 && sizeOf(list) > sizeWhenScrolled,
      isAway,
    };
  }

  Object.defineProperty(window, Symbol.for("pagequilt"), {
    value: Object.freeze({
      async settle(withStyles) {
        return (await quiet()) ? report(withStyles) : { wantsDrawing: true };
      },

      /** For a page that will not settle: as soon as all of it is parsed. */
      async takeAsItIs(withStyles) {
        while (window === top && document.readyState === "loading") await sleep(QUIET_MS);
        isAway = false;
        finishAnimations();
        return report(withStyles);
      },

      /** Before a click or a key: what that sets off is no clock and no poll. */
      expectChanges() {
        firstChanged = new WeakMap();
        repeats.clear();
      },

      async scrollDown() {
        const list = scrollers();
        sizeWhenScrolled = sizeOf(list);
        hasScrolled = isAway = isScrolling = true;
        for (const scroller of list) await scrollDown(scroller);
        isScrolling = false;
      },

      async scrollBack() {
        for (const scroller of scrollers()) jump(scroller, 0);
        isAway = false;
        await nextFrame();
      },

      /** The tab may wait a while for its next page, and should do nothing meanwhile. */
      leave() {
        for (let id = setTimer(() => {}); id > 0; id--) clearTimer(id);
        window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
        observer.disconnect();
      },
    }),
  });
})();
