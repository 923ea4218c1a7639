// Sorting a group's table by its headings. The server gives each cell its rank.

/** Rows without a rank come last either way. `sort` is a heading's `data-sort`. */
export function sortTable(table, { sort, descending }) {
  const headings = [...table.tHead.rows[0].cells];
  const place = headings.findIndex((heading) => heading.dataset.sort === sort);
  if (place < 0) return;
  headings.forEach((heading, n) => (heading.ariaSort = n !== place ? null : descending ? "descending" : "ascending"));
  const rankOf = (row) => (row.cells[place].dataset.rank ?? NaN) * (descending ? -1 : 1);
  const ranks = new Map([...table.tBodies[0].rows].map((row) => [row, rankOf(row)]));
  const order = [...ranks.keys()].sort((a, b) => isNaN(ranks.get(a)) - isNaN(ranks.get(b)) || ranks.get(a) - ranks.get(b) || 0);
  if (order.some((row, n) => row !== table.tBodies[0].rows[n])) table.tBodies[0].append(...order);
}

/** The order that a click asks for, if it is on a heading. The latest change comes first. */
export function orderAskedBy({ target }) {
  const heading = target.closest("th[data-sort]");
  if (!heading) return null;
  const { sort } = heading.dataset;
  return { sort, descending: heading.ariaSort ? heading.ariaSort === "ascending" : sort === "changed" };
}
