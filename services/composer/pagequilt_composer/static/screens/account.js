// The user's own account: password, theme, API tokens, and export and import.
import { api, loadSession, session } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, confirmDialog, field, form, formDialog, infoDialog, renameDialog, secretDialog, sideBySide } from "../kit/forms.js";
import { card, count, deleteButton, facts, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";

export default async function account({ reload }) {
  const tokens = listing("/v1/tokens", tokenRow, hint("None yet. A token lets a program use the ", h("a", { href: "/docs" }, "API"), " as you."));
  await Promise.all([loadSession(), tokens.loaded]);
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
    card("Appearance", null, sideBySide(themeChoice())),
    card("API tokens", button("New token", () => addToken().then(tokens.reload)), tokens),
    card(
      "Your set-up",
      [h("a.button", { href: "/v1/export", download: "pagequilt.json" }, "Export"), button("Import", () => importSetup().then(reload))],
      facts(Object.entries(usage).map(([what, { used, limit }]) => [what, limit === null ? used : `${used} of ${limit}`])),
    ),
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

async function importSetup() {
  const fields = [h("p", "Its sources, blocks and pages are added to yours."), field("Exported file", "file", { type: "file", accept: ".json", required: true })];
  const result = await formDialog("Import a set-up", fields, "Import", async ({ file }) => {
    const setup = await new Response(file).json().catch(() => {
      throw new Error(`${file.name} is not a JSON file. Choose one that Export made.`);
    });
    return api.post("/v1/import", setup);
  });
  if (!result) return;
  const { sources, components, pages } = result.added;
  const lacking = result.needs_secrets.length;
  await infoDialog(
    "Imported",
    h("p", `Added ${count(sources, "source")}, ${count(components, "block")} and ${count(pages, "page")}.`),
    lacking > 0 && h("p.notice", `Cookies and headers are never exported: enter them again for ${count(lacking, "source")}.`),
  );
}
