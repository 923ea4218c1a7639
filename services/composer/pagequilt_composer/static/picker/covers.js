// What lies over a page's content, and would take the clicks that are meant for it.

const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const PICTURE = "img, svg, svg *, canvas, video, input, select, textarea";
const SAMPLES = [0.03, 0.15, 0.3, 0.5, 0.7, 0.85, 0.97]; // shares of a box's width and height

/** Undo what a site does to the rest of its page while a dialog is open. */
export function unlock(page) {
  for (const element of page.querySelectorAll("[inert]")) element.inert = false;
  for (const root of [page.documentElement, page.body]) {
    if (getComputedStyle(root).position === "fixed") root.style.setProperty("position", "static", "important");
  }
}

/** Cookie notices, newsletter boxes and their backdrops, but no header or sidebar that stays put. */
export function popUpsIn(page) {
  const found = [];
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_ELEMENT, (element) => {
    const { display, contentVisibility, position } = getComputedStyle(element);
    // Asking about what is not laid out yet would lay it out.
    const isPutOff = contentVisibility === "auto" && position === "static";
    return display === "none" || isPutOff ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT;
  });
  for (let element; (element = walker.nextNode()); ) {
    const { position } = getComputedStyle(element);
    if ((position !== "fixed" && position !== "absolute") || found.at(-1)?.contains(element)) continue;
    if (!element.checkVisibility() || element.matches("main, :has(main)")) continue;
    if (element.matches(DIALOG) || (position === "fixed" && !isDocked(element) && coversText(element))) found.push(element);
  }
  return found;
}

/** The topmost element that is really there: not a link's stretched `::after`, nor an empty sheet. */
export function elementMeantAt(page, x, y) {
  const holdsPoint = ({ left, right, top, bottom }) => left - 1 <= x && x <= right + 1 && top - 1 <= y && y <= bottom + 1;
  const stack = page.elementsFromPoint(x, y).filter((element) => [...element.getClientRects()].some(holdsPoint));
  const isCover = (element, n) => isBlank(element) && stack.slice(n + 1).some((under) => !under.contains(element) && !isBlank(under));
  return stack.find((element, n) => !isCover(element, n));
}

/** Words that only a screen reader gets are in a box of a pixel or less. */
function isBlank(element) {
  if (element.matches(PICTURE) || getComputedStyle(element).backgroundImage.includes("url(")) return false;
  const hasWords = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  if (hasWords && Math.abs(parseFloat(getComputedStyle(element).textIndent)) < 999) return false;
  return [...element.children].every((child) => (child.offsetWidth <= 1 && getComputedStyle(child).overflow !== "visible") || isBlank(child));
}

function isDocked(element) {
  const { left, right, top, width, height } = element.getBoundingClientRect();
  const { innerWidth, innerHeight } = element.ownerDocument.defaultView;
  const isHeader = top < innerHeight / 8 && height < innerHeight / 4;
  const isSidebar = height > innerHeight / 2 && (right < innerWidth / 3 || left > innerWidth * 0.66) && width > 0;
  return isHeader || isSidebar;
}

function coversText(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return SAMPLES.some((across) =>
    SAMPLES.some((down) => {
      const stack = element.ownerDocument.elementsFromPoint(left + across * width, top + down * height);
      const under = stack.includes(element) ? stack.slice(stack.indexOf(element)) : [];
      return under.some((each) => !each.contains(element) && !element.contains(each) && each.textContent.trim());
    }),
  );
}
