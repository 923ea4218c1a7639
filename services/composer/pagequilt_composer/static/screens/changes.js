// The inbox: everything that changed, newest first.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { Filters } from "../kit/filters.js";
import { useKeys } from "../kit/keys.js";
import { empty, heading, linkButton } from "../kit/parts.js";
import { inFigures, showUnread } from "../kit/unread.js";
import { ChangeList } from "./change-list.js";

const KINDS = [["", "Any kind"], ["component.updated", "Changed"], ["component.missing", "Gone missing"], ["component.recovered", "Found again"]];
const PERIODS = [["", "Any time"], ["1", "Last 24 hours"], ["7", "Last 7 days"], ["30", "Last 30 days"]];
const MOST_MARKED = 1000; // in one request
const CALM_MS = 1000; // between two reloads of the list, while changes pour in
const RECONNECT_MS = 5000;

export default async function changes({ query, signal }) {
  const filters = new Filters(query, () => refilter().catch((error) => say(error.message)));
  const status = h("p.faint", { role: "status" });
  const scope = h("span");
  const unreadOnly = button("Unread", () => filters.set({ unread: filters.values.unread ? "" : "true" }), ".chip");
  const markAll = button("Mark all read", markAllRead);
  const list = new ChangeList({ mark, narrow: ({ data }) => filters.set({ source_id: data.source_id }) }, whenEmpty, showCount);
  // Under a filter, what is not listed stays unread.
  const isNarrowed = () => Object.keys(filters.values).some((name) => name !== "unread");

  function showCount(counted) {
    showUnread(counted);
    const text = counted.unread ? `${inFigures(counted.unread)} unread` : "Nothing is unread.";
    if (status.textContent !== text) status.textContent = text;
  }

  async function mark(rows, isRead) {
    for (let start = 0; start < rows.length; start += MOST_MARKED) {
      const part = rows.slice(start, start + MOST_MARKED);
      showCount(await api.post(`/v1/changes/${isRead ? "read" : "unread"}`, { ids: part.map(({ change }) => change.id) }));
      for (const row of part) row.isUnread = !isRead;
    }
  }

  async function markAllRead() {
    const rows = list.rows.filter((row) => row.isUnread);
    if (isNarrowed()) return mark(rows, true);
    showCount(await api.post("/v1/changes/read", { until: list.until }));
    for (const row of rows) row.isUnread = false;
  }

  async function refilter() {
    const { days, ...rest } = filters.values;
    unreadOnly.ariaPressed = `${Boolean(rest.unread)}`;
    markAll.textContent = isNarrowed() ? "Mark these read" : "Mark all read";
    const since = days > 0 ? new Date(Date.now() - days * 86_400_000).toISOString() : null;
    const [source] = await Promise.all([rest.source_id && api.get(`/v1/sources/${encodeURIComponent(rest.source_id)}`), list.show({ ...rest, since })]);
    const widen = () => filters.set({ source_id: "" });
    if (rest.source_id === filters.values.source_id) fill(scope, source && button(`${source.title} ×`, widen, ".chip", { "aria-pressed": "true", title: "Show all sources" }));
  }

  function whenEmpty() {
    if (isNarrowed()) return empty("No change matches", "Try other words, or fewer filters.");
    if (filters.isSet) return empty("You have read everything", "New changes appear here as they come.");
    return empty("Nothing has changed yet", "When a block that you follow changes, it appears here.", linkButton("Follow a page", "#/add"));
  }

  const [pages] = await Promise.all([api.all("/v1/pages"), refilter()]);
  const search = filters.search("Search changes");
  search.addEventListener("keydown", ({ key }) => key === "Enter" && list.move(1));
  const showKeys = useKeys(
    [
      ["j", "Next change", () => list.move(1)],
      ["k", "Previous change", () => list.move(-1)],
      ["e", "Mark as read, and go to the next", () => Promise.all([list.current?.read(), list.move(1)])],
      ["m", "Mark as read or unread", () => list.current?.toggleRead()],
      ["o", "Open or close the comparison", () => list.current?.compare.click()],
      ["v", "Open the site", () => list.current?.site.click()],
      ["h", "Go to the block's history", () => list.current?.name.click()],
      ["u", "Show only the unread, or all", () => unreadOnly.click()],
      ["A", "Mark all as read", () => markAll.click()],
      ["/", "Search", () => search.focus()],
    ],
    signal,
  );
  const outage = h("p.notice", { role: "status" });
  stayLive(list, outage, signal);
  return [
    heading("Changes", status, button("Keys", showKeys, ".with-keyboard"), markAll),
    h("div.filters", { role: "search" }, search, unreadOnly, filters.choice("Kind", "type", KINDS), filters.pageChoice(pages), filters.choice("Time", "days", PERIODS), scope),
    outage,
    list.element,
  ];
}

function stayLive(list, outage, signal) {
  let stream, isBusy, isStale;
  async function catchUp() {
    isStale = true;
    if (isBusy) return;
    for (isBusy = true; isStale && !signal.aborted; ) {
      isStale = false;
      await list.catchUp().catch(() => {}); // the stream reports an outage
      await new Promise((resolve) => setTimeout(resolve, CALM_MS));
    }
    isBusy = false;
  }
  function connect() {
    stream?.close();
    // Browsers allow six connections to a server, so a tab in the background gives its own up.
    if (document.hidden || signal.aborted) return;
    const own = (stream = new EventSource("/v1/changes/live"));
    own.addEventListener("unread", catchUp);
    own.onopen = () => (outage.textContent = "");
    own.onerror = () => {
      const isRefused = own.readyState === EventSource.CLOSED;
      outage.textContent = `New changes are not coming in: ${isRefused ? "you may have been signed out" : "pagequilt cannot be reached"}.`;
      if (isRefused) setTimeout(() => own === stream && connect(), RECONNECT_MS);
    };
  }
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}
