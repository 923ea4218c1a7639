// Where a URL is pasted.
import { api, session, withQuery } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { form } from "../kit/forms.js";
import { hint } from "../kit/parts.js";
import { bookmarklet, isFromBookmarklet } from "./bookmarklet.js";
import { proxyChoice } from "./proxies.js";
import { signInFields, takeSignIn } from "./source-sign-in.js";

export default async function add({ query }) {
  const input = h("input", {
    name: "url",
    value: query.get("url"),
    "aria-label": "Address of a web page",
    placeholder: "example.com/news",
    inputmode: "url",
    autocapitalize: "off",
    required: true,
    autofocus: true,
  });
  const entry = form(input, "Open", async (values) => {
    const source = await sourceFor(takeSignIn(values));
    const picker = withQuery(`#/sources/${source.id}/pick`, { page: query.get("page"), find: query.get("find") || null });
    // Going back to the bookmarklet's address would only come here again.
    if (query.has("url")) location.replace(picker);
    else location.assign(picker);
  });
  entry.append(signInFields());
  const proxy = await proxyChoice();
  if (proxy) entry.append(h("details.proxy", h("summary", "Fetch it through a proxy"), proxy));
  // A whole address, pasted, needs no further click.
  input.oninput = (event) => {
    const isWhole = /^\s*https?:\/\/\S+\s*$/i.test(input.value);
    if (event.inputType === "insertFromPaste" && isWhole && !entry.querySelector("details[open]")) entry.requestSubmit();
  };
  if (isFromBookmarklet(query)) setTimeout(() => entry.requestSubmit()); // once it is on the screen
  return h(
    "div.start",
    h("h1", "Which page do you keep checking?"),
    hint("Paste its address, then click the part that you care about. It stays fresh on your page, even when the site is redesigned."),
    entry,
    hint("Or choose from the ", h("a", { href: "#/catalogue" }, "catalogue"), " or from ", h("a", { href: "#/sources" }, "your sources"), "."),
    hint("Watching pages with another tool? ", h("a", { href: "#/import" }, "Bring them all"), "."),
    hint("To pick from any page while you read it, drag ", bookmarklet(), " to your bookmarks bar."),
    !session.user.has_password &&
      hint(h("a", { href: "#/account" }, "Set a password"), " to sign in from other browsers."),
  );
}

/** The server reads the address, so only it can tell that this page is followed already. */
async function sourceFor({ url, sign_in, proxy_id: chosen }) {
  const proxy_id = chosen || undefined;
  // Its blocks may be of another tab, size or account than the one that is wanted now.
  const differs = (source) => source.steps.some((step) => !step.optional) || (sign_in && source.signs_in && !source.problem);
  const isSetApart = (source) => (source.pinned || source.paused) && differs(source);
  const known = (await api.get("/v1/sources", { url })).items.find((source) => !isSetApart(source));
  if (!known) return api.post("/v1/sources", { url, sign_in, proxy_id });
  if (sign_in || proxy_id) return api.patch(`/v1/sources/${known.id}`, { sign_in, proxy_id });
  if (!known.paused) await api.post(`/v1/sources/${known.id}/refresh`);
  return known;
}
