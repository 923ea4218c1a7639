// Signing in, by password or by a one-time link.
import { api, loadSession, session } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { field, form } from "../kit/forms.js";
import { hint } from "../kit/parts.js";
import { credentialFields } from "../kit/signing-in.js";

const narrow = (title, ...content) => h("div.card.narrow", h("h1", title), content);

export function signIn(done, refusal) {
  async function submit(given) {
    Object.assign(session, await api.post("/v1/session", given));
    await done();
  }
  return narrow(
    "Sign in",
    form([refusal && h("p.notice", refusal), credentialFields()], "Sign in", submit),
    hint("No password? Ask an administrator for a link, or run ", h("code", "pagequilt sign-in"), " on the server."),
  );
}

/** A link works once and replaces this browser's session, so whoever is signed in is asked first. */
export async function welcome(token, done) {
  history.replaceState(null, "", "/");
  async function redeem() {
    Object.assign(session, await api.post("/v1/session/link", { token }));
    return session.user.has_password ? newPassword(done) : done();
  }
  if (!(await loadSession())) return redeem().catch((error) => signIn(done, error.message));
  const { name } = session.user;
  const explanation = h("p", `You are signed in as ${name}. This link signs you in as the person it was made for, and then it is used up.`);
  async function proceed() {
    const next = await redeem();
    if (next) asking.replaceWith(next);
    next?.querySelector("[autofocus]").focus();
  }
  const asking = narrow("Use this sign-in link?", form(explanation, "Use the link", proceed, button("Stay as I am", done)));
  return asking;
}

/** Whoever has a password and comes in by a link has most likely forgotten it. */
function newPassword(done) {
  const fields = [
    h("p", `You are signed in as ${session.user.name}.`),
    field("New password", "password", { type: "password", autocomplete: "new-password", minlength: 8, required: true, autofocus: true, hint: "At least 8 characters." }),
  ];
  async function submit(values) {
    await api.put("/v1/me/password", values);
    say("The password is set.");
    await done();
  }
  return narrow("Choose a new password", form(fields, "Set password", submit, button("Keep the old one", done)));
}
