// The bar at the top, the same on personal pages and on the other screens.
import { api, session } from "./api.js";
import { button, h } from "./dom.js";
import { field, formDialog } from "./forms.js";
import { refreshUnread, unreadCount } from "./unread.js";

const SECTIONS = [["changes", ["Changes", unreadCount]], ["sources", "Sources"], ["groups", "Groups"], ["catalogue", "Catalogue"], ["alerts", "Alerts"], ["crawls", "Crawls"]];

/** `current` is a section's name or a personal page's id. */
export async function showNavigation(current) {
  const pages = await api.all("/v1/pages");
  const link = (name, href, label, kind = "") =>
    h(`a${kind}`, { href, "aria-current": name === current && "page" }, label);
  const sections = [...SECTIONS, ...(session.user.is_admin ? [["admin", "Admin"]] : []), ["account", "Account"]];
  const nav = h(
    "nav",
    { "aria-label": "Main" },
    pages.map((page) => link(page.id, page.url, page.title)),
    button("+", addPage, ".icon", { "aria-label": "New page", title: "New page" }),
    sections.map(([name, label], n) => link(name, `/#/${name}`, label, n ? "" : ".apart")),
  );
  hideNavigation();
  document.querySelector(".bar").append(nav);
  refreshUnread();
  // On a phone the bar scrolls sideways.
  const here = nav.querySelector("[aria-current]");
  if (here) nav.scrollLeft = here.offsetLeft - nav.offsetLeft - (nav.clientWidth - here.offsetWidth) / 2;
}

export function hideNavigation() {
  document.querySelector(".bar nav")?.remove();
}

async function addPage() {
  const name = field("Name", "title", { required: true });
  const page = await formDialog("New page", name, "Create", (draft) => api.post("/v1/pages", draft));
  if (page) location.assign(page.url);
}
