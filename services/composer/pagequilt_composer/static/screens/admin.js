// What only an administrator may do: users, notification targets and proxies.
import { api, session } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { inScreenWords } from "../kit/faults.js";
import { field, formDialog, secretDialog, sideBySide, tick } from "../kit/forms.js";
import { card, count, deleteButton, heading, hint, listing, row } from "../kit/parts.js";
import { mailServerCard } from "./mail-server.js";
import { proxiesCard } from "./proxies.js";

export default async function admin({ reload }) {
  if (!session.user.is_admin) throw new Error("This screen is for administrators.");
  const users = listing("/v1/users", userRow);
  const targets = listing("/v1/notification-targets", targetRow, hint("None yet. A target lets alerts go to a chat, ntfy, a shared mailbox and many more, through Apprise."));
  const [proxies, mail] = await Promise.all([proxiesCard(), mailServerCard(reload), users.loaded, targets.loaded]);
  return [
    heading("Administration"),
    card("Users", button("Invite", () => invite().then(users.reload), ".primary"), users),
    mail,
    card("Notification targets", button("New target", () => editTarget({}).then(targets.reload)), targets),
    proxies,
  ];
}

const showLink = (name, link) => secretDialog(`Sign-in link for ${name}`, "Send it to them. It works once.", link);

function userRow(user, reload) {
  const path = `/v1/users/${user.id}`;
  return row(
    user.name,
    [user.is_admin ? "Administrator" : "User", ` · ${count(user.usage.sources.used, "source")}`, !user.has_password && " · no password yet"],
    button("Edit", () => editUser(user).then(reload), ".small"),
    button("Sign-in link", async () => showLink(user.name, (await api.post(`${path}/link`)).link), ".small"),
    user.id !== session.user.id && deleteButton("Delete", user.name, "All their sources, pages and crawls go too.", path, reload),
  );
}

async function invite() {
  const fields = [field("Name", "name", { required: true }), tick("Administrator", "is_admin")];
  const user = await formDialog("Invite a user", fields, "Invite", (draft) => api.post("/v1/users", draft));
  if (user) await showLink(user.name, user.link);
}

function editUser(user) {
  const quotas = Object.keys(user.usage).map((what) =>
    field(`Most ${inScreenWords(what)}`, what, { type: "number", min: 0, value: user.quotas[what], placeholder: "default" }),
  );
  const fields = [field("Name", "name", { value: user.name, required: true }), tick("Administrator, with no quotas", "is_admin", user.is_admin), sideBySide(quotas)];
  return formDialog(`Edit ${user.name}`, fields, "Save", ({ name, is_admin, ...limits }) =>
    api.patch(`/v1/users/${user.id}`, {
      name,
      is_admin,
      quotas: Object.fromEntries(Object.entries({ ...user.quotas, ...limits }).filter(([, limit]) => limit !== null)),
    }),
  );
}

function targetRow(target, reload) {
  return row(
    target.name,
    `${target.service} · for ${target.for_everyone ? "everyone" : `administrators and ${count(target.user_ids.length, "user")}`}`,
    target.needs_url && h("span.notice", "Its key is gone. Enter the URL again."),
    button("Edit", () => editTarget(target).then(reload), ".small"),
    deleteButton("Delete", target.name, "Alerts that use it stop.", `/v1/notification-targets/${target.id}`, reload),
  );
}

async function editTarget(target) {
  const users = (await api.all("/v1/users")).filter((user) => !user.is_admin);
  const isStored = target.id && !target.needs_url;
  const fields = [
    field("Name", "name", { value: target.name, required: true }),
    field("Apprise URL", "url", { required: !isStored, hint: isStored ? "Leave empty to keep the stored one." : "Such as ntfys://host/topic. Never shown again." }),
    tick("Every user may use it", "for_everyone", target.for_everyone),
    users.length > 0 && h("div.actions", "Or only", users.map((user) => tick(user.name, user.id, target.user_ids?.includes(user.id)))),
  ];
  return formDialog(target.id ? "Edit target" : "New target", fields, "Save", (values) => {
    const { name, url, for_everyone } = values;
    const draft = { name, url: url || undefined, for_everyone, user_ids: users.map(({ id }) => id).filter((id) => values[id]) };
    return target.id ? api.patch(`/v1/notification-targets/${target.id}`, draft) : api.post("/v1/notification-targets", draft);
  });
}
