// Fits a clip to its frame where CSS cannot. No script runs in the frame, so this works from outside.

const ZOOMS = [1, 0.92, 0.85, 0.78, 0.72, 0.66, 0.6]; // smaller text cannot be read, so the rest scrolls
const SLIGHT_ZOOM = 0.78;
const NARROWEST_PROSE = 130; // pixels
const MOST_PADDING = 40; // pixels
const SLACK = 2; // pixels
const MOST_ELEMENTS = 3000; // that are looked at in one clip
const MOST_TEXTS = 30;
const MOST_CHARTS = 24;
const LARGEST_CHART = 1.4; // times its size on the site

/** Keep every clip's frame inside `container` fitted, as it loads and as its size changes. */
export function keepFitted(container) {
  const sizes = new WeakMap();
  // A frame that packing.js has cut down to its block's height is no reason to fit the block again.
  const isResized = (frame, { width, height } = {}) =>
    width !== frame.clientWidth || (height !== frame.clientHeight && !frame.style.getPropertyValue("--fitted"));
  const resizes = new ResizeObserver((entries) => {
    for (const { target: frame } of entries) {
      if (!frame.isConnected) resizes.unobserve(frame);
      else if (isResized(frame, sizes.get(frame))) fit(frame);
    }
  });
  function fit(frame) {
    const block = frame.contentDocument?.querySelector("[data-pq=clip]");
    // Until it has loaded, it may lack its style or its end. Its `load` event brings it back here.
    if (block?.ownerDocument.readyState !== "complete") return;
    sizes.set(frame, { width: frame.clientWidth, height: frame.clientHeight });
    resizes.observe(frame);
    stackLooseParts(block);
    trimPadding(block);
    trimFirstMargin(block);
    leaveRoomForBullets(block);
    leaveRoomAbove(block);
    const charts = chartsIn(block);
    const zoom = shrinkToFit(block);
    charts.forEach(scaleChart);
    avoidScrolling(block, zoom);
    // Zooming out may have let a column in beside another.
    if (block.ownerDocument.documentElement.style.zoom < 1) wrapSqueezed(boxesIn(block));
    keepReadable(block);
  }
  container.addEventListener("load", ({ target }) => target.localName === "iframe" && fit(target), true);
  container.querySelectorAll("iframe").forEach(fit);
}

const styleOf = (element, pseudo) => element.ownerDocument.defaultView.getComputedStyle(element, pseudo);
const firstChildren = (element) => Array.prototype.slice.call(element.children, 0, 20);
const boxesIn = (block) => [block, ...partsOf(block, MOST_ELEMENTS - 1)];
const excessOf = (box) => box.scrollWidth - box.clientWidth;

/** Its first elements, but for those inside a drawing. A long table has too many to list them all. */
function partsOf(block, most) {
  const parts = [];
  for (const part of block.getElementsByTagName("*")) {
    if (!part.matches("svg *") && parts.push(part) === most) break;
  }
  return parts;
}

/** Parts that the site pins to the edges of its page would lie on top of each other in a tile. */
function stackLooseParts(block) {
  if (block.offsetHeight > SLACK) return;
  for (const part of partsOf(block, MOST_ELEMENTS)) {
    const isLoose = /absolute|fixed/.test(styleOf(part).position) && (part.offsetParent ?? block) === block;
    if (isLoose && part.offsetHeight > SLACK) part.dataset.pqStacked = "";
  }
}

/** A page's sections stand far apart, which in a tile would push their content out of sight. */
function trimPadding(block) {
  for (const side of ["padding-top", "padding-bottom"]) {
    // Padding also keeps room for what is laid over it, as in a box for a picture of a fixed shape.
    const isSpace = firstChildren(block).every((each) => styleOf(each).position !== "absolute");
    if (isSpace && parseFloat(styleOf(block).getPropertyValue(side)) > MOST_PADDING) {
      block.style.setProperty(side, `${MOST_PADDING / 2}px`, "important");
    }
  }
}

/** On its site, the margin above a first heading lay outside the block. */
function trimFirstMargin(block) {
  const letsMarginOut = (style) => style.display === "block" && !parseFloat(style.paddingTop) && !parseFloat(style.borderTopWidth);
  const takesRoom = (node) => (node.nodeType === Node.TEXT_NODE ? node.data.trim() : node.offsetHeight && styleOf(node).position !== "absolute");
  for (let box = block; box.matches("a") || letsMarginOut(styleOf(box)); ) {
    box = [...box.childNodes].find(takesRoom);
    if (!box?.style) return;
    if (parseFloat(styleOf(box).marginTop) > 0) box.style.setProperty("margin-top", "0", "important");
  }
}

/** A card's icon or picture may stand out over its top edge, where the frame would cut it off. */
function leaveRoomAbove(block) {
  const parts = partsOf(block, MOST_TEXTS).filter((part) => part.offsetHeight > SLACK);
  const tops = parts.map((part) => part.getBoundingClientRect().top + block.ownerDocument.defaultView.scrollY);
  const over = -Math.min(0, ...tops.filter((top) => top > -MOST_PADDING));
  if (over) block.style.setProperty("margin-top", `${parseFloat(styleOf(block).marginTop) + over + MOST_PADDING / 4}px`, "important");
}

/** On its site they may have hung in the list's margin, which a tile takes away. */
function leaveRoomForBullets(block) {
  const item = block.matches("ul, ol") && block.firstElementChild && styleOf(block.firstElementChild);
  if (item?.display !== "list-item" || item.listStyleType === "none" || item.listStylePosition === "inside") return;
  if (parseFloat(styleOf(block).paddingInlineStart) + parseFloat(item.marginInlineStart) < 16) {
    block.style.setProperty("padding-inline-start", "1.5em", "important");
  }
}

/** Show the block's whole width: by zooming out a little, else by wrapping its rows, else by more. */
function shrinkToFit(block) {
  const { documentElement: root, scrollingElement: page } = block.ownerDocument;
  const zoomTo = (zoom) => setZoom(root, zoom);
  zoomTo(1);
  const boxes = boxesIn(block);
  for (const box of boxes) delete box.dataset.pqWrapped;
  wrapSqueezed(boxes);
  for (const box of boxes) if (box.matches("h1, h2, h3, h4, h5, h6") && excessOf(box) > SLACK) box.dataset.pqWrapped = "words";
  const overfull = boxes.filter((box) => box.clientWidth > SLACK && excessOf(box) > SLACK && !spillsParts(box));
  const tooWide = () => [page ?? root, ...overfull].filter((box) => excessOf(box) > SLACK);
  const scrollsTable = (box) => (box === page || /auto|scroll/.test(styleOf(box).overflowX)) && box.querySelector("table");

  // Some boxes overflow at any width, as a carousel does, and zooming out would not help them.
  function bestZoom() {
    let best = { zoom: 1, left: Infinity };
    for (const zoom of ZOOMS) {
      zoomTo(zoom);
      const left = tooWide();
      if (left.length < best.left || left.some(scrollsTable)) best = { zoom, left: left.length };
      if (!left.length) break;
    }
    return best.zoom;
  }

  let zoom = bestZoom();
  if (zoom < SLIGHT_ZOOM || excessOf(page ?? root) > SLACK) {
    zoomTo(1);
    const rows = boxes.filter((box) => excessOf(box) > SLACK && /flex/.test(styleOf(box).display));
    for (const row of rows) if (styleOf(row).overflowX !== "hidden") row.dataset.pqWrapped ??= "row";
    if (rows.length) zoom = bestZoom();
  }
  zoomTo(zoom);
  return zoom;
}

function setZoom(root, zoom) {
  root.style.setProperty("zoom", zoom, "important");
  // A new variable styles every element again, and it counts as 1 until it is set.
  if (zoom !== +(root.style.getPropertyValue("--pq-zoom") || 1)) root.style.setProperty("--pq-zoom", zoom, "important");
}

/** A block that is a little too tall is shown whole, as long as its words stay easy to read. */
function avoidScrolling(block, zoom) {
  const { documentElement: root, defaultView: view } = block.ownerDocument;
  const needed = () => (block.getBoundingClientRect().bottom + view.scrollY) / view.innerHeight;
  // Zooming out also gives longer lines, so the height may fall twice as fast.
  if (needed() <= 1 || needed() > (zoom / SLIGHT_ZOOM) ** 2 || block.querySelector("[data-pq-drawing] text")) return;
  for (const smaller of ZOOMS.filter((each) => each < zoom && each >= SLIGHT_ZOOM)) {
    setZoom(root, smaller);
    if (needed() <= 1) return;
  }
  setZoom(root, zoom);
}

/** Each wide chart, with the boxes that its script made as high as it. All get their own size back. */
function chartsIn(block) {
  for (const scaled of block.querySelectorAll("[data-pq-scaled]")) delete scaled.dataset.pqScaled;
  return [...block.querySelectorAll("[data-pq-drawing]")].slice(0, MOST_CHARTS).flatMap((drawing) => {
    const [width, height] = drawing.dataset.pqDrawing.split(" ").map(Number);
    const boxes = [drawing];
    const onlyHoldsIt = (box) => box !== block && box.textContent.trim() === drawing.textContent.trim() && Math.abs(box.clientHeight - height) < MOST_PADDING / 2;
    while (onlyHoldsIt(boxes.at(-1).parentElement)) boxes.push(boxes.at(-1).parentElement);
    const isLayer = boxes.some((box) => styleOf(box).position === "absolute") || boxes.at(-1).querySelectorAll("[data-pq-drawing]").length > 1;
    return width > NARROWEST_PROSE && !isLayer ? [{ boxes, width, height }] : [];
  });
}

/** No script redraws it for the tile, so it takes the width that it has there, in proportion. */
function scaleChart({ boxes, width, height }) {
  const { defaultView: view, body } = boxes[0].ownerDocument;
  const room = boxes.at(-1).clientWidth;
  const spare = view.innerHeight - body.querySelector("[data-pq=clip]").getBoundingClientRect().bottom - MOST_PADDING / 2;
  const scale = Math.min(room / width, LARGEST_CHART, 1 + Math.max(0, spare) / height);
  if (!room || Math.abs(scale - 1) < 0.03) return;
  for (const box of boxes) box.dataset.pqScaled = "";
  boxes[0].style.setProperty("--pq-width", `${width * scale}px`);
}

function wrapSqueezed(boxes) {
  for (const box of boxes) if (isSqueezed(box)) box.parentElement.dataset.pqWrapped = "columns";
}

/** A column of prose beside others, which the site would have hidden on a phone. */
function isSqueezed(box) {
  if (box.offsetWidth >= NARROWEST_PROSE || !box.offsetHeight || box.dataset.pq) return false;
  const isInColumns = box.parentElement.offsetWidth > NARROWEST_PROSE && /flex|grid/.test(styleOf(box.parentElement).display);
  return isInColumns && ((box.offsetHeight > 2 * NARROWEST_PROSE && box.innerText.length > 60) || breaksFirstWord(box));
}

function breaksFirstWord(box) {
  const hasWords = (text) => (text.data.trim() ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
  const text = box.ownerDocument.createTreeWalker(box, NodeFilter.SHOW_TEXT, hasWords).nextNode();
  const word = text && /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{4,12}/u.exec(text.data);
  if (!word || styleOf(text.parentElement).hyphens === "auto") return false;
  const range = box.ownerDocument.createRange();
  range.setStart(text, word.index);
  range.setEnd(text, word.index + word[0].length);
  return range.getClientRects().length > 1;
}

/** Menus and badges stick out of their boxes on purpose, as words never do. */
function spillsParts(box) {
  const hasWords = [...box.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return styleOf(box).overflowX === "visible" && !hasWords;
}

/** White text may have stood on something that a clip cannot hold, such as a video. */
function keepReadable(block) {
  const walker = block.ownerDocument.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const bare = [];
  for (let text, count = 0; count < MOST_TEXTS && (text = walker.nextNode()); ) {
    const element = text.parentElement;
    if (!text.data.trim() || element.closest("svg") || !element.checkVisibility()) continue;
    count++;
    if (!isPaintedBehind(element, block)) bare.push(element);
  }
  const holder = block.closest("[data-pq=holder]");
  const ground = holder && groundOf(holder);
  if (ground === null || !bare.length) return;
  const faint = bare.filter((each) => Math.abs(colourOf(styleOf(each).color).lightness - ground) < 0.15);
  if (faint.length * 2 > bare.length) {
    holder.style.setProperty("background", ground > 0.5 ? "#23272e" : "#fff", "important");
  }
}

function isPaintedBehind(element, block) {
  for (let each = element; each !== block.parentElement; each = each.parentElement) {
    if (paints(styleOf(each)) || isLayered(each)) return true;
  }
  return false;
}

/** The lightness of what lies behind the element, or null if that is a picture or is not ours. */
function groundOf(element) {
  for (let each = element; each; each = each.parentElement) {
    const style = styleOf(each);
    if (style.backgroundImage !== "none" || isLayered(each)) return null;
    if (paints(style)) return colourOf(style.backgroundColor).lightness;
  }
  return null;
}

const paints = (style) => style.backgroundImage !== "none" || colourOf(style.backgroundColor).alpha > 0.5;

/** Whether a child or pseudo-element is laid over its whole width, as a backdrop is. */
function isLayered(element) {
  const covers = (style, child) =>
    style.position === "absolute" && style.display !== "none" && style.visibility === "visible" &&
    style.scale !== "0" && parseFloat(style.width) >= 0.9 * element.clientWidth && (child?.matches("img[src], :has(img[src])") || paints(style));
  return (
    ["::before", "::after"].some((pseudo) => covers(styleOf(element, pseudo))) ||
    firstChildren(element).some((child) => covers(styleOf(child), child))
  );
}

const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Painting it is the one way to read a colour in any notation. */
function colourOf(css) {
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  return { lightness: (0.3 * red + 0.59 * green + 0.11 * blue) / 255, alpha: alpha / 255 };
}
