// The account's cards for a user's mail address, time zone and quiet hours.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { choice, field, form, sideBySide } from "../kit/forms.js";
import { card, deleteButton, hint } from "../kit/parts.js";

export const browserTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export function mailCard(preferences, reload) {
  const { mail_address: address, unconfirmed_address: waiting } = preferences;
  const remove = address && deleteButton("Remove", address, "Alerts that go by mail stop.", "/v1/me/mail", reload);
  const state = address && h("p", "Alerts can go to ", h("strong", address), ".");
  if (!preferences.has_mail_server) return card("Mail", remove, state, hint("An administrator has yet to set a mail server."));

  const sendCode = async ({ address }) => {
    await api.put("/v1/me/mail", { address });
    say("A code is on its way.");
    await reload();
  };
  const confirm = async (values) => {
    await api.post("/v1/me/mail/confirm", values);
    say("The address is confirmed.");
    await reload();
  };
  const asked = field(address || waiting ? "Another address" : "Mail address", "address", { inputmode: "email", autocomplete: "email", required: true });
  const code = field("Code", "code", { inputmode: "numeric", autocomplete: "one-time-code", required: true, autofocus: true, hint: `It was sent to ${waiting}.` });
  const again = button("Send a new code", () => sendCode({ address: waiting }));
  return card("Mail", remove, h("div.stack", state, waiting && form(sideBySide(code), "Confirm", confirm, again), form(sideBySide(asked), "Send a code", sendCode)));
}

export function timesCard({ time_zone: zone, quiet_hours: quiet }) {
  const chosen = zone ?? browserTimeZone();
  const zones = [...new Set([chosen, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const fields = [
    sideBySide(
      choice("Time zone", "time_zone", zones.map((name) => [name, name.replaceAll("_", " ")]), { value: chosen }),
      field("Quiet from", "start", { type: "time", value: quiet?.start }),
      field("Quiet until", "end", { type: "time", value: quiet?.end, sentAs: "quiet_hours" }),
    ),
    hint("Mail and chat messages wait during quiet hours, and come as one at the end. Leave both times empty for none."),
  ];
  const save = async ({ time_zone, start, end }) => {
    if (!start !== !end) throw new Error("Give both “Quiet from” and “Quiet until”, or neither.");
    await api.patch("/v1/me/preferences", { time_zone, quiet_hours: start ? { start, end } : null });
    say("Your times are saved.");
  };
  return card("Time zone and quiet hours", null, form(fields, "Save times", save));
}
