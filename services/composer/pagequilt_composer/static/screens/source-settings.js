// The dialog in which a source is edited.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { choice, field, formDialog, linesOf, sideBySide, textArea, tick } from "../kit/forms.js";
import { signInFields, takeSignIn } from "./source-sign-in.js";
import { proxyChoice } from "./proxies.js";

export const RENDER_MODES = [
  ["auto", "When the page needs it"],
  ["never", "Never"],
  ["always", "Always"],
];

export function intervalFields(source) {
  const minutes = (label, name) => field(label, name, { type: "number", min: 0, step: "any", placeholder: "default", value: source[name], unit: 60 });
  return [minutes("Least minutes between checks", "min_interval"), minutes("Most minutes between checks", "max_interval")];
}

export async function editSource(source) {
  const secretHint = (names, format) =>
    names.length && source.problem?.code === "secrets_lost" ? `Enter these again: ${names.join(", ")}. ${format}`
    : names.length ? h("span.kept", `Stored: ${names.join(", ")}. Leave empty to keep them.`) : `${format} Never shown again.`;
  const leaving = h("p.notice", { role: "status" });
  function warn({ target }) {
    leaving.textContent = secretsLeftBehind(source, target.value);
    for (const promise of target.form.querySelectorAll(".kept")) promise.hidden = Boolean(leaving.textContent);
  }
  const fields = [
    field("Name", "title", { value: source.own_title, placeholder: source.title }),
    field("Address", "url", { value: source.url, required: true, oninput: warn }),
    leaving,
    sideBySide(intervalFields(source)),
    choice("Use a browser", "render", RENDER_MODES, { value: source.render }),
    await proxyChoice(source.proxy_id),
    signInFields(source),
    textArea("Cookies", "cookies", { hint: secretHint(source.cookie_names, "As in a Cookie header: name=value; other=value.") }),
    textArea("Headers", "headers", { hint: secretHint(source.header_names, "One a line, as Name: value.") }),
    source.cookie_names.length + source.header_names.length > 0 && tick("Forget the stored cookies and headers", "forget"),
  ];
  return formDialog("Source settings", fields, "Save", ({ cookies, headers, forget, ...values }) =>
    api.patch(`/v1/sources/${source.id}`, {
      ...takeSignIn(values),
      proxy_id: values.proxy_id || null,
      cookies: cookies.trim() || forget ? cookies : undefined,
      headers: headers.trim() || forget ? readHeaders(headers) : undefined,
    }),
  );
}

function readHeaders(text) {
  const pairs = linesOf(text).map((line, n) => {
    const [, name, value] = line.match(/^([^:]+):(.*)$/) ?? [];
    if (!name) throw new Error(`Line ${n + 1} of the headers is not Name: value.`);
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

/** The server drops secrets when a source leaves their site, by `may_get_secrets`. This says so first. */
function secretsLeftBehind(source, typed) {
  const stored = [source.cookie_names.length && "cookies", source.header_names.length && "headers", source.signs_in && "sign-in"].filter(Boolean);
  const old = new URL(source.url);
  const now = URL.parse(/^\s*https?:/i.test(typed) ? typed : `https://${typed.trim()}`);
  const site = ({ host }) => host.replace(/^www\./, "");
  if (!stored.length || !now || (site(now) === site(old) && [old.protocol, "https:"].includes(now.protocol))) return "";
  return `The stored ${new Intl.ListFormat("en").format(stored)} will go: they are for ${old.origin} alone. Enter them again if the new address needs them.`;
}
