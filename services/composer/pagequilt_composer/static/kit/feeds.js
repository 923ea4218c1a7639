// Atom feeds, which can be made from a page, from a block and from the list of alerts.
import { api } from "./api.js";
import { secretDialog } from "./forms.js";

export function showFeedAddress(feed) {
  const explanation = "Give this address to a feed reader. Anyone who has it can read the feed, until you replace or delete it under Alerts.";
  return secretDialog("Your feed", explanation, feed.url);
}

/** `draft` has a `name`, and a `component_id`, a `page_id` or a `group_id`. */
export async function addFeed(draft) {
  await showFeedAddress(await api.post("/v1/feeds", draft));
}
