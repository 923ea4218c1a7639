// One alert and its delivery log.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { confirmDialog } from "../kit/forms.js";
import { badge, card, crumb, deleteButton, facts, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { nameOf, timingInWords } from "./alert-destination.js";
import { conditionsInWords, editSubscription, showSigningSecret } from "./subscription-form.js";

const EVENTS = { "component.updated": "changed", "component.missing": "went missing", "component.recovered": "came back" };
const WATCH_MS = [300, 500, 1000, 1000, 2000, 2000, 3000, 5000, 5000]; // longer than an attempt may take

export default async function subscriptionScreen({ id, reload, signal }) {
  const path = `/v1/subscriptions/${id}`;
  const subscription = await api.get(path);
  const name = nameOf(subscription);
  const isFailing = subscription.state === "failing";
  const next = subscription.next_attempt_at;

  async function send(route) {
    const { succeeded, detail } = await api.post(route);
    say(succeeded ? "Delivered." : `Not delivered. ${detail}`);
    await reload();
  }

  /** The attempt is made in the background, so its outcome is waited for. */
  async function sendWaiting() {
    const before = (await api.get(path)).last_delivery?.id;
    await api.post(`${path}/retry`);
    for (const pause of WATCH_MS) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      if (signal.aborted) return;
      const { last_delivery: last, waiting } = await api.get(path);
      if (last && last.id !== before) say(last.succeeded ? "Delivered." : `Not delivered. ${last.detail}`);
      if (last?.id !== before || !waiting) break;
    }
    await reload();
  }

  async function replaceSecret() {
    const renewed = await confirmDialog("Replace the secret?", "The receiver will need the new one.", "Replace", () => api.post(`${path}/secret`));
    if (renewed) await showSigningSecret(renewed.secret);
  }

  const sentIn = ({ trigger, subject, event_type: type }) =>
    trigger === "test" ? "Test" : subject && !subscription.url ? subject : `${subject || "A block"} ${EVENTS[type] ?? ""}`;
  const settled = new Set(); // rows come newest first, so these have a later attempt
  function deliveryRow(delivery) {
    const { trigger, succeeded, event_id: event } = delivery;
    const isLatest = !settled.has(event) && settled.add(event);
    const mayHoldUp = isFailing && isLatest && !succeeded && trigger !== "test";
    return row(
      sentIn(delivery),
      [when(delivery.at), trigger === "replay" ? " · sent again by you" : delivery.attempt > 1 && ` · attempt ${delivery.attempt}`, delivery.detail && ` · ${delivery.detail}`],
      isLatest && delivery.seq && button("Send again", () => send(`${path}/deliveries/${delivery.id}/replay`), ".small"),
      mayHoldUp && button("Skip", () => api.post(`${path}/deliveries/${delivery.id}/skip`).then(reload), ".small"),
      badge(succeeded ? "delivered" : "failed"),
    );
  }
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
      [next && subscription.waiting > 0 && button(isFailing ? "Retry now" : "Send now", sendWaiting, ".small"), badge(subscription.state)],
      facts([
        ["Sent to", subscription.sent_to ?? "nowhere"],
        !subscription.url && ["How often", timingInWords(subscription)],
        ["Sent when", conditionsInWords(subscription.conditions).join(", and ") || "anything happens"],
        ["Events waiting", subscription.waiting],
        next && (isFailing ? ["Next attempt", when(next)] : ["Next message", new Date(next).toLocaleString(undefined, { weekday: "long", hour: "numeric", minute: "2-digit" })]),
      ]),
    ),
    card("Deliveries", button("Reload", reload, ".small"), log),
  ];
}
