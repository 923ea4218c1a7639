// Putting components on a personal page.
import { api } from "./api.js";
import { choice } from "./forms.js";

/** A field named `page`, whose empty value stands for a new page. */
export async function pageChoice(preferred) {
  const pages = await api.all("/v1/pages");
  const options = [...pages.map(({ id, title }) => [id, title]), ["", "A new page"]];
  return choice("Page", "page", options, { value: preferred ?? localStorage.getItem("page") });
}

export async function placeTiles(pageId, tiles) {
  if (!pageId) return api.post("/v1/pages", { tiles });
  let page;
  for (const tile of tiles) page = await api.post(`/v1/pages/${pageId}/tiles`, tile);
  return page;
}
