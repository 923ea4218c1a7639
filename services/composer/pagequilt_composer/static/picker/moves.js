// From one element of a snapshot to the next that looks different.

const isShown = (element) => {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && "pqSelector" in element.dataset;
};

function coversTheSame(a, b) {
  const [first, second] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return ["left", "top", "right", "bottom"].every((side) => Math.abs(first[side] - second[side]) < 2);
}

/** Children with no box of their own, such as those with display: contents, give way to theirs. */
const shownChildren = (element) => [...element.children].flatMap((child) => (isShown(child) ? [child] : shownChildren(child)));

export function wider(element) {
  for (let outer = element.parentElement; outer?.parentElement; outer = outer.parentElement) {
    if (isShown(outer) && !coversTheSame(outer, element)) return outer;
  }
  return null;
}

/** Goes towards `aim`, the innermost element that the user pointed at, if that is inside. */
export function narrower(element, aim) {
  const children = shownChildren(element);
  const inner = children.find((child) => child.contains(aim)) ?? children[0];
  return inner && coversTheSame(inner, element) ? narrower(inner, aim) : (inner ?? null);
}

/** `step` is 1 for the next and -1 for the previous. */
export function beside(element, step) {
  for (let from = element; from.parentElement?.parentElement; from = from.parentElement) {
    const siblings = shownChildren(from.parentElement);
    const found = siblings.includes(from) && siblings[siblings.indexOf(from) + step];
    if (found) return found;
  }
  return null;
}
