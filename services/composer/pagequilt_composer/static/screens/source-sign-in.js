// The name and password with which a source signs in to its site.
import { api } from "../kit/api.js";
import { sourceWhen } from "../kit/checks.js";
import { button, h, say } from "../kit/dom.js";
import { field, formDialog, sideBySide, tick } from "../kit/forms.js";
import { hint } from "../kit/parts.js";

// "new-password" keeps the browser from filling in the user's password for pagequilt itself.
const fields = (required) => [
  sideBySide(
    field("User name or e-mail", "site_username", { sentAs: "sign_in.username", autocapitalize: "off", required }),
    field("Password", "site_password", { sentAs: "sign_in.password", type: "password", autocomplete: "new-password", required }),
  ),
  field("Address of the sign-in page", "site_url", { sentAs: "sign_in.url", placeholder: "found by itself", hint: "Needed if it is on another host." }),
  field("TOTP secret", "site_totp", { sentAs: "sign_in.totp", type: "password", autocomplete: "new-password", hint: "For one-time codes: the key beside the site's QR code." }),
];

/** A part of a form, folded away until it is needed. */
export function signInFields(source = {}) {
  return h(
    "details.sign-in",
    h("summary", source.signs_in ? "Sign-in: stored" : "The page needs a sign-in"),
    h(
      "div.stack",
      hint(source.signs_in ? h("span.kept", "Leave these empty to keep it. A new one replaces all of it.") : "Stored encrypted, sent only to this site, and never shown again."),
      fields(false),
      source.signs_in && tick("Forget the stored sign-in", "site_forget"),
    ),
  );
}

/** A form's values, with those of `signInFields` as the API takes them. */
export function takeSignIn({ site_username: username, site_password: password, site_url: url, site_totp: totp, site_forget: forget, ...others }) {
  if (!(username || password || url || totp)) return { ...others, sign_in: forget ? null : undefined };
  if (!username || !password) throw new Error("A sign-in needs both the user name and the password.");
  return { ...others, sign_in: { username: username.trim(), password, url, totp } };
}

/** Buttons for a source whose problem a sign-in may mend. `done` runs after the check that follows. */
export function signInRemedies({ id, problem, signs_in: signsIn, paused }, signal, done) {
  const isClosed = problem?.code === "http_error" && /HTTP 40[13]/.test(problem.message);
  const isWanted = problem?.code === "needs_secrets" || (!paused && (isClosed || problem?.code.startsWith("sign_in")));
  if (!isWanted) return [];
  const path = `/v1/sources/${id}`;

  async function checkAfter(ask) {
    const { checks } = await api.get(path);
    if (!(await ask())) return;
    say("Signing in…");
    const now = await sourceWhen(id, (source) => source.checks > checks, signal);
    say(now.problem ? "The check met a problem." : "Signed in.");
    if (!signal.aborted) await done();
  }

  const give = () => formDialog("Sign in to the site", fields(true), "Sign in", (values) => api.patch(path, takeSignIn(values)));
  const retry = () => api.post(`${path}/sign-in/retry`).then(() => true);
  return [
    button(signsIn ? "Change the sign-in" : "Sign in to the site", () => checkAfter(give), ".primary"),
    signsIn && button("Try the same password again", () => checkAfter(retry)),
  ];
}
