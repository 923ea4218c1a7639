// Proxies: the administrator's list, and a source's choice among them.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { choice, field, formDialog, sideBySide } from "../kit/forms.js";
import { card, deleteButton, hint, listing, row } from "../kit/parts.js";

export async function proxiesCard() {
  const proxies = listing("/v1/proxies", proxyRow, hint("None yet. Any user can then have a source fetched through one, such as a shop that answers only in its own country."));
  await proxies.loaded;
  return card("Proxies", button("New proxy", () => editProxy({}).then(proxies.reload)), proxies);
}

function proxyRow(proxy, reload) {
  return row(
    proxy.name,
    [proxy.url, proxy.username && ` · as ${proxy.username}`],
    proxy.needs_password && h("span.notice", "Its key is gone. Enter the password again."),
    button("Edit", () => editProxy(proxy).then(reload), ".small"),
    deleteButton("Delete", proxy.name, "Sources that use it are not fetched until their users choose another way.", `/v1/proxies/${proxy.id}`, reload),
  );
}

function editProxy(proxy) {
  const isStored = proxy.has_password && !proxy.needs_password;
  const fields = [
    field("Name", "name", { value: proxy.name, required: true, hint: "This is all that users see of it." }),
    field("Address", "url", { value: proxy.url, required: true, placeholder: "http://proxy.example.com:3128", hint: "http://, https:// or socks5://. It must allow tunnels to IP addresses, on port 80 too." }),
    sideBySide(
      field("User name", "username", { value: proxy.username }),
      field("Password", "password", { type: "password", autocomplete: "new-password", hint: isStored ? "Leave empty to keep it, unless the address changes." : "Never shown again." }),
    ),
  ];
  return formDialog(proxy.id ? "Edit proxy" : "New proxy", fields, "Save", (values) => {
    const draft = { ...values, password: values.password || undefined };
    return proxy.id ? api.patch(`/v1/proxies/${proxy.id}`, draft) : api.post("/v1/proxies", draft);
  });
}

/** The field `proxy_id`, or nothing if there is no choice. A deleted proxy stays chosen. */
export async function proxyChoice(chosen) {
  const options = (await api.all("/v1/proxies")).map(({ id, name }) => [id, name]);
  if (chosen && !options.some(([id]) => id === chosen)) options.push([chosen, "A deleted proxy"]);
  return options.length > 0 && choice("Proxy", "proxy_id", [["", "The default route"], ...options], { value: chosen ?? "" });
}

export function proxyName(id) {
  return api.get(`/v1/proxies/${id}`).then(({ name }) => name, (error) => (error.status === 404 ? "deleted" : "not known"));
}
