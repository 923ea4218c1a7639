// Signing in, by password or by a one-time link.
import { api, session } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { field, form } from "../kit/forms.js";
import { hint } from "../kit/parts.js";

export async function signIn(token, done) {
  let refusal;
  if (token) {
    history.replaceState(null, "", "/");
    try {
      Object.assign(session, await api.post("/v1/session/link", { token }));
      return done();
    } catch (error) {
      refusal = h("p.notice", error.message);
    }
  }
  const fields = [
    refusal,
    field("Name", "name", { autocomplete: "username", required: true, autofocus: true }),
    field("Password", "password", { type: "password", autocomplete: "current-password", required: true }),
  ];
  async function submit(given) {
    Object.assign(session, await api.post("/v1/session", given));
    await done();
  }
  return h(
    "div.card.narrow",
    h("h1", "Sign in"),
    form(fields, "Sign in", submit),
    hint("No password? Ask an administrator for a link, or run ", h("code", "pagequilt sign-in"), " on the server."),
  );
}
