// Table tiles: sorting them, and keeping a reader's place when the server redraws one.
import { orderAskedBy, sortTable } from "../kit/sorting.js";

/** Each new order is announced by a `sort` event on `page`, so that the owner's can be saved. */
export function allowSorting(page) {
  const orders = new Map();
  const scrolls = new Map();
  const focused = new Map(); // the heading last used in each tile
  page.grid.addEventListener("click", (event) => {
    const order = orderAskedBy(event);
    if (!order) return;
    const tile = event.target.closest(".tile");
    orders.set(tile.id, order);
    focused.clear();
    focused.set(tile.id, order.sort);
    sortTable(tile.querySelector("table"), order);
    page.dispatchEvent(new CustomEvent("sort", { detail: { tile, order } }));
  });
  page.grid.addEventListener("scroll", ({ target }) => target.matches(".table > .body") && scrolls.set(target.parentElement.id, [target.scrollLeft, target.scrollTop]), true);
  page.addEventListener("change", () => {
    for (const tile of page.grid.querySelectorAll(".tile.table")) {
      if (orders.has(tile.id)) sortTable(tile.querySelector("table"), orders.get(tile.id));
      if (scrolls.has(tile.id)) tile.querySelector(".body").scrollTo(...scrolls.get(tile.id));
      if (focused.has(tile.id) && document.activeElement === document.body) {
        tile.querySelector(`[data-sort="${focused.get(tile.id)}"] button`)?.focus({ preventScroll: true });
      }
    }
  });
}
