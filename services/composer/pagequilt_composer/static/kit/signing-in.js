// The fields that sign a user in, and the dialog for a session that ends in the middle of some work.
import { api, session } from "./api.js";
import { h } from "./dom.js";
import { field, formDialog } from "./forms.js";

export const credentialFields = (name) => [
  field("Name", "name", { value: name, autocomplete: "username", required: true, autofocus: !name }),
  field("Password", "password", { type: "password", autocomplete: "current-password", required: true, autofocus: Boolean(name) }),
];

let asking;

/** Whether `user` is signed in again. Only what the user has just done asks, and no background request. */
export function signInAgain(user) {
  if (navigator.userActivation.isActive) asking ??= ask(user).finally(() => (asking = null));
  return asking ?? false;
}

function ask(user) {
  const how = user.has_password ? "Sign in, and what you were doing goes on." : "You have no password, so open a new sign-in link in another tab. Then cancel this and try again.";
  return formDialog("Your session has ended", [h("p", how), credentialFields(user.name)], "Sign in", async (given) => {
    const now = await api.post("/v1/session", given);
    if (now.user.id === user.id) return Boolean(Object.assign(session, now));
    location.reload(); // one user's work must not land in another's account
    return false;
  });
}
