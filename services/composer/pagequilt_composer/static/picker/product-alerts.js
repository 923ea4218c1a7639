// On a product's page: an alert on its price or its stock, in one click.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { editSubscription } from "../screens/subscription-form.js";

const ALERTS = [
  ["price", "when the price falls", { movement: { direction: "falls" } }],
  ["sold_out", "when it is back in stock", { back_in_stock: true }],
];

/** `pin(offer)` follows an offer, and gives its component. */
export function productAlerts(offers, pin) {
  const rows = ALERTS.flatMap(([fact, when, conditions]) => {
    const offer = offers.find((offer) => offer.fact === fact && offer.selector);
    const subscribe = () => alertOn(pin({ selector: offer.selector }), offer.title, when, conditions);
    return offer ? h("div.actions", h("strong", h("bdi", offer.preview)), button(`Alert me ${when}`, subscribe, ".small")) : [];
  });
  return rows.length ? h("div.stack", { role: "group", "aria-label": "This product" }, rows) : "";
}

async function alertOn(pinned, name, when, conditions) {
  const [{ id }, place] = await Promise.all([pinned, usualPlace()]);
  const draft = { name, component_id: id, conditions };
  const saved = place ? await api.post("/v1/subscriptions", { ...draft, ...place.fields }) : await editSubscription(draft);
  if (!saved) return;
  say(place ? `${place.name} will be told ${when}.` : "Alert added.");
  location.hash = `/components/${id}`;
}

/** Where the user's alerts go, if that needs no asking. */
async function usualPlace() {
  const [{ mail_address: address }, targets] = await Promise.all([api.get("/v1/me/preferences"), api.all("/v1/notification-targets")]);
  if (address) return { name: address, fields: { mail: true } };
  return targets.length === 1 && { name: targets[0].name, fields: { target_id: targets[0].id } };
}
