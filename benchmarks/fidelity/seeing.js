// What a visitor sees of an element: its texts and pictures, each with its box in the window.
// It shares nothing with the product's own reading, which it is there to check.
(block) => {
  const SEEN = { opacityProperty: true, visibilityProperty: true, contentVisibilityAuto: false };
  const boxed = (element) =>
    getComputedStyle(element).display === "contents" ? boxed(element.parentElement) : element;

  /** What is left of a box inside all that clips it, and whether its side is out of view. */
  function placeOf(element, { left, top, right, bottom }) {
    const [width, height] = [right - left, bottom - top];
    let [from, to] = [0, document.documentElement.clientWidth];
    let isLoose = false; // positioned, so that static ancestors do not clip it
    for (let each = element; each && each !== document.body; each = each.parentElement) {
      const style = getComputedStyle(each);
      if (/rect\((0|1)px, (0|1)px/.test(style.clip) || /inset\((50|100)%/.test(style.clipPath)) return null;
      if (style.position === "fixed" && each.getBoundingClientRect().left >= innerWidth) return null; // a closed drawer
      if (isLoose && style.position === "static" && style.transform === "none") continue;
      isLoose = style.position === "absolute" || style.position === "fixed";
      if (style.display === "inline" && each.localName !== "svg") continue;
      const box = each.getBoundingClientRect();
      const cuts = (overflow, size) => /hidden|clip/.test(overflow) || (overflow !== "visible" && size < 2);
      if (style.overflowX !== "visible") [from, to] = [Math.max(from, box.left), Math.min(to, box.right)];
      if (cuts(style.overflowX, box.width)) [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
      if (cuts(style.overflowY, box.height)) [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
    }
    if (right - left <= 1 || bottom - top <= 1 || right <= 0 || bottom <= 0) return null;
    const across = Math.min(right, to) - Math.max(left, from);
    const isCropped = across < width - Math.max(3, width * 0.03) || bottom - top < height * 0.6;
    return { box: [left, top, right, bottom], isCropped };
  }

  const texts = [];
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const element = node.parentElement;
    if (!/[\p{L}\p{N}]/u.test(node.data) || !boxed(element).checkVisibility(SEEN)) continue;
    if (element.matches("details:not([open]), textarea, canvas")) continue;
    const range = document.createRange();
    range.setStart(node, node.data.search(/\S/));
    range.setEnd(node, node.data.trimEnd().length);
    const place = placeOf(element, range.getBoundingClientRect());
    const { color, fill, fontWeight, fontSize } = getComputedStyle(element);
    if (!place || parseFloat(fontSize) < 2) continue;
    const colour = element instanceof SVGElement ? fill : color;
    texts.push({ words: node.data.trim().split(/\s+/), look: `${colour} ${fontWeight}`, ...place });
  }

  /** A chart may lay an empty canvas over itself, or its script may not have come. */
  function isBlank(element) {
    if (element.localName !== "canvas") return false;
    const blank = Object.assign(document.createElement("canvas"), { width: element.width, height: element.height });
    return element.toDataURL() === blank.toDataURL();
  }

  const pictures = [];
  for (const element of [block, ...block.querySelectorAll("*")]) {
    const isPicture = element.matches("img, canvas, video, svg:not(svg svg)")
      ? element.naturalWidth !== 0 && !isBlank(element)
      : getComputedStyle(element).backgroundImage.startsWith(`url("${location.origin}/`); // no other host answers
    const place = isPicture && element.checkVisibility(SEEN) && placeOf(element, element.getBoundingClientRect());
    if (place) pictures.push({ words: [element.localName], ...place });
  }

  const { left, top, right, bottom } = boxed(block).getBoundingClientRect();
  const boxes = [...texts, ...pictures].map(({ box }) => box);
  if (right > left && bottom > top) boxes.push([left, top, right, bottom]);
  const box = [Math.min, Math.min, Math.max, Math.max].map((most, n) => most(...boxes.map((each) => each[n])));
  // A picture of another host does not load, but its place is in view.
  const hasOthers = [block, ...block.querySelectorAll("*")].some(
    (each) => each.matches("input, select, textarea, button, progress, img") && each.checkVisibility(SEEN) && placeOf(each, each.getBoundingClientRect()),
  );
  return texts.length || pictures.length || hasOthers ? { texts, pictures, box } : null;
}
