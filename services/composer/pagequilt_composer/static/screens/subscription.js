// One alert and its delivery log.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { confirmDialog } from "../kit/forms.js";
import { badge, card, crumb, deleteButton, facts, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { conditionsInWords, editSubscription, showSigningSecret } from "./subscription-form.js";

export default async function subscriptionScreen({ id, reload }) {
  const path = `/v1/subscriptions/${id}`;
  const subscription = await api.get(path);
  const name = subscription.name || subscription.url || "Notification";
  const isFailing = subscription.state === "failing";

  async function send(route) {
    const { succeeded, detail } = await api.post(route);
    say(succeeded ? "Delivered." : `Not delivered. ${detail}`);
    await reload();
  }

  async function replaceSecret() {
    const renewed = await confirmDialog("Replace the secret?", "The receiver will need the new one.", "Replace", () => api.post(`${path}/secret`));
    if (renewed) await showSigningSecret(renewed.secret);
  }

  const deliveryRow = (delivery) =>
    row(
      [delivery.trigger === "test" ? "Test" : delivery.event_type, delivery.seq && ` no. ${delivery.seq}`],
      [when(delivery.at), ` · attempt ${delivery.attempt}`, delivery.status && ` · HTTP ${delivery.status}`, delivery.detail && ` · ${delivery.detail}`],
      delivery.trigger !== "test" && button("Send again", () => send(`${path}/deliveries/${delivery.id}/replay`), ".small"),
      isFailing && !delivery.succeeded && delivery.trigger === "event" &&
        button("Skip", () => api.post(`${path}/deliveries/${delivery.id}/skip`).then(reload), ".small"),
      badge(delivery.succeeded ? "delivered" : "failed"),
    );
  const log = listing(`${path}/deliveries`, deliveryRow, hint("Nothing has been sent yet. Send a test to see that it arrives."));
  await log.loaded;

  return [
    crumb("#/alerts", "Alerts"),
    heading(
      name,
      button("Send a test", () => send(`${path}/test`)),
      button(subscription.paused ? "Resume" : "Pause", () => api.patch(path, { paused: !subscription.paused }).then(reload)),
      button("Edit", async () => (await editSubscription(subscription)) && reload()),
      subscription.url && button("New secret", replaceSecret),
      deleteButton("Delete", name, "Events that still wait are not sent.", path, () => (location.hash = "/alerts"), ""),
    ),
    subscription.problem && h("p.notice", subscription.problem),
    card(
      "State",
      [isFailing && button("Retry now", () => api.post(`${path}/retry`).then(reload), ".small"), badge(subscription.state)],
      facts([
        ["Sent to", subscription.url ?? "a notification target"],
        ["Sent when", conditionsInWords(subscription.conditions).join(", and ") || "anything happens"],
        ["Events waiting", subscription.waiting],
        isFailing && ["Next attempt", when(subscription.next_attempt_at)],
      ]),
    ),
    card("Deliveries", button("Reload", log.reload, ".small"), log),
  ];
}
