// Putting components on a personal page.
import { api } from "./api.js";
import { choice } from "./forms.js";

/** A field named `page`, whose empty value stands for a new page. */
export async function pageChoice(preferred) {
  const pages = await api.all("/v1/pages");
  const options = [...pages.map(({ id, title }) => [id, title]), ["", "A new page"]];
  return choice("Page", "page", options, { value: preferred ?? localStorage.getItem("page") });
}

/** A block that is on the page already keeps its tile as it is. */
export async function placeTiles(pageId, tiles) {
  if (!pageId) return api.post("/v1/pages", { tiles });
  let page = await api.get(`/v1/pages/${pageId}`);
  for (const tile of tiles) {
    if (!page.components.includes(tile.component_id)) page = await api.post(`/v1/pages/${pageId}/tiles`, tile);
  }
  return page;
}
