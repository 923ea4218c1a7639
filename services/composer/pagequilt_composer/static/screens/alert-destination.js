// The part of the alert form that says where messages go and how often, and the same in words.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { choice, field, sideBySide, tick } from "../kit/forms.js";
import { browserTimeZone } from "./own-mail.js";

const MAIL = "mail";
const RHYTHMS = [["", "At once"], ["hour", "Hourly digest"], ["day", "Daily digest"], ["week", "Weekly digest"]];
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export const nameOf = ({ name, url, digest }) => name || url || (digest ? "Digest" : "Changes");

export function timingInWords({ digest, urgent }) {
  const weekday = WEEKDAYS.find((day) => day.toLowerCase() === digest?.weekday);
  const words = { hour: "every hour", day: `every day at ${digest?.at}`, week: `every ${weekday} at ${digest?.at}` };
  return (words[digest?.every] ?? "at once") + (urgent ? ", in quiet hours too" : "");
}

export async function destinationFields(present) {
  const [targets, preferences] = await Promise.all([api.all("/v1/notification-targets"), api.get("/v1/me/preferences")]);
  const { mail_address: address, quiet_hours: quiet } = preferences;
  const places = [
    ...(address || present.mail ? [[MAIL, `Mail to ${address ?? "me"}`]] : []),
    ...targets.map(({ id, name }) => [id, name]),
    ["", "A webhook"],
  ];
  const aboutMail = preferences.has_mail_server
    ? ["For mail, ", h("a", { href: "#/account" }, "confirm your address"), "."]
    : "For mail, an administrator sets a mail server. For a chat, they add a notification target.";
  const stored = present.mail ? MAIL : present.url ? "" : present.target_id;
  const place = choice("Send to", "target_id", places, { value: stored, hint: !address && aboutMail });
  const webhook = h(
    "div.stack",
    field("Webhook address", "url", { value: present.url, inputmode: "url" }),
    field("Authorization header", "authorization", { hint: present.has_authorization ? "One is stored. Leave empty to keep it." : "Optional. Never shown again." }),
  );
  const { every, at = "08:00", weekday } = present.digest ?? {};
  const rhythm = choice("How often", "every", RHYTHMS, { value: every });
  const day = choice("On", "weekday", WEEKDAYS.map((name) => [name.toLowerCase(), name]), { value: weekday });
  const time = field("At", "at", { type: "time", value: at, sentAs: "digest.at" });
  const zone = h("span.faint", "Times are those of ", h("a", { href: "#/account" }, preferences.time_zone ?? browserTimeZone()), ".");
  const urgent = quiet && tick(`Send in my quiet hours too (${quiet.start} to ${quiet.end})`, "urgent", present.urgent);
  const timing = h("div.stack", sideBySide(rhythm, day, time), zone, urgent);

  function showWhatApplies() {
    const [to, period] = [place, rhythm].map((each) => each.querySelector("select").value);
    webhook.hidden = Boolean(to);
    timing.hidden = !to;
    day.hidden = period !== "week";
    time.hidden = zone.hidden = !["day", "week"].includes(period);
  }
  showWhatApplies();

  function draft({ target_id: to, url, authorization, every, at, weekday, urgent }) {
    if (!to) return { url, authorization: authorization || undefined, digest: null };
    return { ...(to === MAIL ? { mail: true } : { target_id: to }), digest: every ? { every, at: at || "08:00", weekday } : null, urgent };
  }

  /** A user who has chosen no zone means the one that their browser is in. */
  async function keepTimeZone({ url }) {
    if (url === undefined && !preferences.time_zone) await api.patch("/v1/me/preferences", { time_zone: browserTimeZone() });
  }
  return { element: h("div.stack", { onchange: showWhatApplies }, place, webhook, timing), draft, keepTimeZone };
}
