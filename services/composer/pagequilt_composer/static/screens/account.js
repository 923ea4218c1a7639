// The user's own account: password, theme, API tokens, and export and import.
import { api, loadSession, session } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, confirmDialog, field, form, formDialog, renameDialog, secretDialog, sideBySide } from "../kit/forms.js";
import { card, deleteButton, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { mailCard, timesCard } from "./own-mail.js";
import { setUpCard } from "./set-up.js";

export default async function account({ reload }) {
  const tokens = listing("/v1/tokens", tokenRow, hint("None yet. A token lets a program use the ", h("a", { href: "/docs" }, "API"), " as you."));
  const [preferences] = await Promise.all([api.get("/v1/me/preferences"), loadSession(), tokens.loaded]);
  const { name, usage } = session.user;
  const leave = () => location.assign("/");
  const signOutElsewhere = () =>
    confirmDialog("Sign out of other browsers?", "API tokens keep working.", "Sign out", () => api.delete("/v1/me/sessions").then(reload));
  return [
    heading(
      `Signed in as ${name}`,
      button("Rename", async () => (await renameDialog("Your name", name, (name) => api.patch("/v1/me", { name }))) && reload()),
      button("Sign out elsewhere", signOutElsewhere),
      button("Sign out", () => api.delete("/v1/session").then(leave)),
    ),
    card("Password", null, passwordForm(reload)),
    mailCard(preferences, reload),
    timesCard(preferences),
    card("Appearance", null, sideBySide(themeChoice())),
    card("API tokens", button("New token", () => addToken().then(tokens.reload)), tokens),
    await setUpCard(usage, reload),
  ];
}

function passwordForm(done) {
  const fields = sideBySide(
    !session.may_set_password && field("Present password", "current_password", { type: "password", autocomplete: "current-password", required: true }),
    field("New password", "password", { type: "password", autocomplete: "new-password", minlength: 8, required: true, hint: "At least 8 characters." }),
  );
  return form(fields, "Set password", async (values) => {
    await api.put("/v1/me/password", values);
    say("The password is set.");
    await done();
  });
}

function themeChoice() {
  function apply({ target }) {
    localStorage.setItem("theme", target.value);
    document.documentElement.style.colorScheme = target.value;
  }
  const themes = [["", "As the system"], ["light", "Light"], ["dark", "Dark"]];
  return choice("Theme in this browser", "theme", themes, { value: localStorage.getItem("theme"), onchange: apply });
}

function tokenRow(token, reload) {
  const path = `/v1/tokens/${token.id}`;
  return row(
    token.name,
    ["Last used ", when(token.used_at), " · expires ", when(token.expires_at)],
    button("Rename", async () => (await renameDialog("Rename token", token.name, (name) => api.patch(path, { name }))) && reload(), ".small"),
    deleteButton("Revoke", token.name, "Programs that use it stop working.", path, reload),
  );
}

async function addToken() {
  const fields = [field("Name", "name", { required: true }), field("Days until it expires", "days", { type: "number", min: 1, placeholder: "never" })];
  const made = await formDialog("New token", fields, "Create", (draft) => api.post("/v1/tokens", draft));
  if (made) await secretDialog("Your token", "Send it as Authorization: Bearer.", made.token);
}
