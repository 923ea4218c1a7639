// The administrator's card for the server through which users get mail.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, field, formDialog, sideBySide } from "../kit/forms.js";
import { card, deleteButton, facts, hint } from "../kit/parts.js";

const PATH = "/v1/mail-server";
const SECURITY = { starttls: "STARTTLS", tls: "TLS", none: "None" };

export async function mailServerCard(reload) {
  const { has_mail_server: isSet } = await api.get("/v1/me/preferences");
  const server = isSet && (await api.get(PATH));
  const edit = (label) => button(label, async () => (await editServer(server || {})) && reload());
  if (!server) return card("Mail server", edit("Set a mail server"), hint("None yet. With one, each user can have alerts sent to their own address."));
  const linksLeadElsewhere = new URL(server.links_start_with).origin !== location.origin;
  return card(
    "Mail server",
    [button("Send a test mail", sendTest), edit("Edit"), deleteButton("Remove", "the mail server", "Alerts that go by mail wait.", PATH, reload, "")],
    server.needs_password && h("p.notice", "Its key is gone. Enter the password again."),
    linksLeadElsewhere && h("p.notice", `Links in messages start with ${server.links_start_with}. Set PAGEQUILT_PUBLIC_URL to ${location.origin} if people reach pagequilt there.`),
    facts([["Server", `${server.host}:${server.port}`], ["Encryption", SECURITY[server.security]], ["Mail comes from", server.sender]]),
  );
}

function editServer(server) {
  const isStored = server.has_password && !server.needs_password;
  const fields = [
    field("Server", "host", { value: server.host, required: true, placeholder: "smtp.example.org" }),
    sideBySide(
      choice("Encryption", "security", Object.entries(SECURITY), { value: server.security }),
      field("Port", "port", { type: "number", min: 1, max: 65535, value: server.port, placeholder: "the usual one" }),
    ),
    sideBySide(
      field("User name", "username", { value: server.username }),
      field("Password", "password", { type: "password", autocomplete: "new-password", hint: isStored && "Leave empty to keep it." }),
    ),
    field("Mail comes from", "sender", { value: server.sender, required: true, inputmode: "email", placeholder: "pagequilt@example.org" }),
  ];
  return formDialog("Mail server", fields, "Save", (values) => api.put(PATH, { ...values, password: values.password || undefined }));
}

function sendTest() {
  return formDialog("Send a test mail", field("To", "to", { required: true, inputmode: "email" }), "Send", async (values) => {
    const { succeeded, detail } = await api.post(`${PATH}/test`, values);
    if (!succeeded) throw new Error(detail);
    say("The mail server took it.");
  });
}
