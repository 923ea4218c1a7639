// Imported watches whose filters found nothing, and which the picked blocks can stand in for.
import { api } from "../kit/api.js";
import { choice } from "../kit/forms.js";

/** `field` is named `watch`. `asked` is the id of the watch that the user came for. */
export async function lostWatches(source, asked) {
  const path = `/v1/sources/${source.id}/waiting-watches`;
  const watches = (await api.get(path)).items.filter(({ state }) => state === "unmatched");
  const meant = watches.find(({ id }) => id === asked) ?? (watches.length === 1 ? watches[0] : null);
  const options = [["", "None"], ...watches.map(({ id, title, awaited }) => [id, title || awaited[0]])];
  const hint = "What you pick gets that watch's title, tiles, alerts and ignored parts.";
  return {
    field: watches.length > 0 && choice("In place of the imported watch", "watch", options, { value: meant?.id, hint }),
    pageId: meant?.page_ids[0],
    give: (watch, ids) => api.post(`${path}/${watch}/blocks`, { component_ids: ids }),
  };
}
