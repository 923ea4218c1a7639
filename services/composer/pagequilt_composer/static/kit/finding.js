// Finding typed words in a document, whatever their case and accents, and across elements.

const MAX_FOUND = 500;

/** Keeps the length, so that places in the result are places in `text`. */
const fold = (text) =>
  text.replace(/[A-Z\s]|[^\0-\x7f]/g, (letter) => (/\s/.test(letter) ? " " : letter.normalize("NFD")[0].toLowerCase()[0]));

// Spaces are optional: whether two elements have one between them is for CSS to say.
const patternOf = (query) => new RegExp(fold(query).trim().split(/ +/).map((word) => word.replace(/[^\w\x80-\uffff]/g, "\\$&")).join(" *"), "g");

export const says = (text, query) => patternOf(query).test(fold(text));

/** A Range for each place where `root` visibly says `query`. */
export function rangesOf(root, query) {
  if (!query.trim()) return [];
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const runs = [];
  let text = "";
  while (walker.nextNode()) {
    if (!isRendered(walker.currentNode.parentElement)) continue;
    runs.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.data;
  }
  const ranges = [];
  for (const { index, 0: found } of fold(text).matchAll(patternOf(query))) {
    const end = index + found.length;
    const [first, last] = [runs.findLast(({ start }) => start <= index), runs.findLast(({ start }) => start < end)];
    const range = root.ownerDocument.createRange();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    if (ranges.push(range) === MAX_FOUND) break;
  }
  return ranges;
}

function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === "contents" && isRendered(element.parentElement);
}
