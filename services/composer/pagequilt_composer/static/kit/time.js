// Times as people say them.
import { h } from "./dom.js";

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
const relative = new Intl.RelativeTimeFormat("en");

export function age(iso) {
  const seconds = (new Date(iso) - Date.now()) / 1000;
  if (Math.abs(seconds) < 60) return seconds > 5 ? "within a minute" : "just now";
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return relative.format(Math.trunc(seconds / length), unit);
}

export function duration(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? UNITS.at(-1);
  const style = { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 1 };
  return (seconds / length).toLocaleString("en", style);
}

export function exactly(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export function when(iso, otherwise = "never") {
  return iso ? h("time", { datetime: iso, title: exactly(iso) }, age(iso)) : otherwise;
}

export function updateAges() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = age(time.dateTime);
    time.title = exactly(time.dateTime);
  }
}

setInterval(updateAges, 20_000);
