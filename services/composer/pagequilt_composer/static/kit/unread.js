// The count of unread changes, in the bar.
import { api } from "./api.js";
import { fill, h } from "./dom.js";

const MOST_COUNTED = 1000;
// A stream for this alone would take one of the six connections that browsers allow.
const ASK_EVERY_MS = 30_000;

export const unreadCount = h("span.unread-count");
export const inFigures = (unread) => (unread < MOST_COUNTED ? `${unread}` : `${MOST_COUNTED - 1}+`);

export function showUnread({ unread }) {
  fill(unreadCount, unread > 0 && [h("span.unseen", " "), inFigures(unread), h("span.unseen", " unread")]);
}

export function refreshUnread() {
  if (unreadCount.isConnected && !document.hidden) api.get("/v1/changes/unread").then(showUnread, () => {});
}

setInterval(refreshUnread, ASK_EVERY_MS);
document.addEventListener("visibilitychange", refreshUnread);
