// What settling.py and actions.js ask of a frame.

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
