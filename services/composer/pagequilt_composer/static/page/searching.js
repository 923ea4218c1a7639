// The search field: tiles that do not have the words step aside, and the others show where they are.
import { rangesOf, says } from "../kit/finding.js";
import { packTiles } from "./packing.js";

const HIGHLIGHT = "::highlight(found) { background: #ffd43b; color: #000 }";
const styled = new WeakSet(); // documents

export function allowSearching(page) {
  const { grid } = page;
  const input = document.querySelector("#search");

  function search() {
    const query = input.value.trim();
    for (const tile of grid.children) {
      const has = (element) => says(element.textContent, query);
      const isNamed = [...tile.querySelectorAll("h2, footer a")].some(has);
      tile.hidden = !isNamed && ![...tile.querySelectorAll(".body, .text p, .trend")].some(has);
      const rows = [...tile.querySelectorAll(".body :is(li, tbody tr)")];
      const narrows = !isNamed && rows.some(has);
      for (const row of rows) row.hidden = narrows && !has(row);
    }
    packTiles(grid);
    const count = grid.querySelectorAll(".tile:not([hidden])").length;
    document.querySelector("#found").textContent = query && `${count || "None"} of ${grid.children.length} tiles ${count === 1 ? "has" : "have"} “${query}”.`;
    highlight(grid, query);
    for (const frame of grid.querySelectorAll("iframe")) highlightIn(frame);
  }

  function highlightIn({ contentDocument: clip }) {
    const [first] = clip?.body ? highlight(clip.body, input.value) : [];
    if (first) clip.defaultView.scrollBy(0, first.getBoundingClientRect().top - clip.defaultView.innerHeight / 3);
  }

  input.oninput = search;
  input.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    input.value = "";
    search();
  };
  page.addEventListener("change", () => input.value && search());
  grid.addEventListener("load", ({ target }) => highlightIn(target), true);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    input.focus();
  });
}

function highlight(root, query) {
  const [ranges, { ownerDocument }] = [rangesOf(root, query), root];
  if (!ranges.length && !styled.has(ownerDocument)) return ranges;
  const view = ownerDocument.defaultView;
  if (!styled.has(ownerDocument)) {
    const sheet = new view.CSSStyleSheet();
    sheet.replaceSync(HIGHLIGHT);
    ownerDocument.adoptedStyleSheets.push(sheet);
    styled.add(ownerDocument);
  }
  view.CSS.highlights.set("found", new view.Highlight(...ranges));
  return ranges;
}
