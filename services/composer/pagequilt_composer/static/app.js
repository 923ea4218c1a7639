// Shows the screen that the address names. A screen is `async (route) => elements`.
import { loadSession, session } from "./kit/api.js";
import { button, fill, h } from "./kit/dom.js";
import { hideNavigation, showNavigation } from "./kit/navigation.js";
import { heading } from "./kit/parts.js";
import { signIn, welcome } from "./screens/sign-in.js";

// A pattern, the section of the bar that it belongs to, and the module that exports its screen.
const ROUTES = [
  [/^\/?$/, null, "./screens/home.js"],
  [/^\/add$/, null, "./screens/add.js"],
  [/^\/changes$/, "changes", "./screens/changes.js"],
  [/^\/sources$/, "sources", "./screens/sources.js"],
  [/^\/sources\/(\w+)$/, "sources", "./screens/source.js"],
  [/^\/sources\/(\w+)\/pick$/, "sources", "./picker/screen.js"],
  [/^\/components\/([\w-]+)$/, "sources", "./screens/component.js"],
  [/^\/groups$/, "groups", "./screens/groups.js"],
  [/^\/groups\/new$/, "groups", "./screens/group-new.js"],
  [/^\/groups\/(\w+)$/, "groups", "./screens/group.js"],
  [/^\/import$/, "sources", "./screens/import.js"],
  [/^\/imports\/(\w+)$/, "sources", "./screens/import-report.js"],
  [/^\/catalogue$/, "catalogue", "./screens/catalogue.js"],
  [/^\/alerts$/, "alerts", "./screens/alerts.js"],
  [/^\/alerts\/(\w+)$/, "alerts", "./screens/subscription.js"],
  [/^\/sources\/(\w+)\/fields$/, "crawls", "./picker/fields.js"],
  [/^\/crawls$/, "crawls", "./screens/crawls.js"],
  [/^\/crawls\/(\w+)$/, "crawls", "./screens/crawl.js"],
  [/^\/admin$/, "admin", "./screens/admin.js"],
  [/^\/account$/, "account", "./screens/account.js"],
];

const main = document.querySelector("main");
let leaving = new AbortController();

async function screenFor(hash, signal) {
  const entry = new URLSearchParams(hash);
  if (entry.has("welcome") || !(session.user || (await loadSession()))) {
    hideNavigation();
    return entry.has("welcome") ? welcome(entry.get("welcome"), show) : signIn(show);
  }
  if (/^\/p\/\w+$/.test(entry.get("next"))) return location.replace(entry.get("next"));
  const [path, query] = hash.split("?");
  const [pattern, section, module] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
  if (!pattern) throw new Error("There is no such screen.");
  const [{ default: screen }] = await Promise.all([import(module), showNavigation(section)]);
  return screen({ id: path.match(pattern)[1], query: new URLSearchParams(query), signal, reload: show });
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  let content;
  try {
    content = await screenFor(location.hash.slice(1), signal);
  } catch (error) {
    if (error.status === 401 && session.user) {
      session.user = null;
      return show();
    }
    content = [heading("This cannot be shown"), h("p.notice.bad", error.message), button("Try again", show)];
  }
  if (signal.aborted || !content) return;
  fill(main, content);
  document.title = `${main.querySelector("h1").textContent} · pagequilt`;
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", () => {
  for (const open of document.querySelectorAll("dialog")) open.close();
  scrollTo(0, 0);
  show();
});
show();
