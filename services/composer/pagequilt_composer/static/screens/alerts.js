// Alerts and feeds.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { showFeedAddress } from "../kit/feeds.js";
import { confirmDialog, renameDialog } from "../kit/forms.js";
import { badge, card, deleteButton, heading, hint, listing, row } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { nameOf, timingInWords } from "./alert-destination.js";
import { editSubscription } from "./subscription-form.js";

export default async function alerts() {
  const subscriptions = listing("/v1/subscriptions", subscriptionRow, hint("None yet. An alert tells you, or another system, when a block changes or goes missing."));
  const feeds = listing("/v1/feeds", feedRow, hint("None yet. Make one from a personal page's settings, or from a block's history."));
  await Promise.all([subscriptions.loaded, feeds.loaded]);
  const add = button("New alert", async () => (await editSubscription({})) && subscriptions.reload(), ".primary");
  return [heading("Alerts"), card("Mail, chat and webhooks", add, subscriptions), card("Atom feeds", null, feeds)];
}

function subscriptionRow(subscription) {
  const { id, sent_to: sentTo, digest, problem, waiting, last_delivery: last } = subscription;
  const lastTime = last ? [last.succeeded ? "last sent " : "last attempt failed ", when(last.at)] : "nothing sent yet";
  return row(
    h("a", { href: `#/alerts/${id}` }, nameOf(subscription)),
    problem ?? [`To ${sentTo}`, digest && `, ${timingInWords(subscription)}`],
    h("span.faint", waiting > 0 && `${waiting.toLocaleString("en")} waiting · `, lastTime),
    badge(subscription.state),
  );
}

function feedRow(feed, reload) {
  const path = `/v1/feeds/${feed.id}`;
  const name = feed.name || "Feed";
  async function replace() {
    const renewed = await confirmDialog("Replace the address?", "The present one stops working.", "Replace", () => api.post(`${path}/token`));
    if (renewed) await showFeedAddress(renewed);
  }
  return row(
    name,
    ["Of ", feed.page_id ? h("a", { href: `/p/${feed.page_id}` }, "a page") : feed.group_id ? h("a", { href: `#/groups/${feed.group_id}` }, "a group") : h("a", { href: `#/components/${feed.component_id}` }, "a block"), ", made ", when(feed.created_at)],
    button("Rename", async () => (await renameDialog("Rename feed", name, (name) => api.patch(path, { name }))) && reload(), ".small"),
    button("New address", replace, ".small"),
    deleteButton("Delete", name, "Its address stops working.", path, reload),
  );
}
