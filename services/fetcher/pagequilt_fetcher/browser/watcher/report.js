// Writing down what a snapshot of the DOM would miss.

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
