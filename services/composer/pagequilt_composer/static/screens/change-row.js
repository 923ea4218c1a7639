// One change in the inbox: its news, and on request its versions side by side.
import { button, fill, h } from "../kit/dom.js";
import { count } from "../kit/parts.js";
import { when } from "../kit/time.js";
import { comparison } from "./comparison.js";

const FIRST_LINES = 4;
const SIGNS = { added: "Added: ", removed: "Removed: " };

export class ChangeRow {
  /** `mark(rows, isRead)` stores a mark, and `narrow(change)` shows only this change's source. */
  constructor(change, { mark, narrow }) {
    const { news, data } = (this.change = change);
    this.read = () => this.isUnread && mark([this], true);
    this.toggleRead = () => mark([this], this.isUnread);
    this.dot = button("", this.toggleRead, ".icon.dot", { "aria-label": `Unread: ${news.name}` });
    this.compare = button(data.previous_clip === data.clip ? "Show" : "Compare", () => this.toggleVersions(), ".small", { "aria-expanded": "false" });
    this.versions = h("div.versions-in-place", { hidden: true });
    this.name = h("a", { href: `#/components/${change.subject}`, onclick: this.read }, news.name);
    this.site = h("a.button.small", { href: data.url, target: "_blank", rel: "noreferrer", onclick: this.read }, "Open the site");
    const host = new URL(data.url).host.replace(/^www\./, "");
    const source = [data.page_title !== news.name && data.page_title, host].filter(Boolean).join(" · ");
    // The lines say the rest, so the summary is shown only for what they cannot.
    const isSaid = change.type === "component.updated" && news.lines.length > 0 && !/^(Back in stock|Sold out)/.test(news.summary);
    this.element = h(
      "li.change",
      { tabindex: -1, "data-type": change.type },
      this.dot,
      h(
        "div.stack",
        h("div.title", h("h3", this.name), h("span.faint", when(change.time))),
        !isSaid && h("p.summary", news.summary),
        newsLines(news, this.read),
        h("div.actions", data.clip && this.compare, this.site, button(source, () => narrow(change), ".small.source", { title: "Show only this source" })),
        this.versions,
      ),
    );
    this.isUnread = change.unread;
  }

  get isUnread() {
    return this.element.classList.contains("unread");
  }

  set isUnread(isUnread) {
    this.element.classList.toggle("unread", isUnread);
    this.dot.ariaPressed = `${isUnread}`;
    this.dot.title = isUnread ? "Mark as read" : "Mark as unread";
  }

  async toggleVersions() {
    const { subject, type, data } = this.change;
    if (!this.versions.firstChild) fill(this.versions, await comparison(subject, { type, ...data }));
    this.versions.hidden = !this.versions.hidden;
    this.compare.ariaExpanded = `${!this.versions.hidden}`;
    await this.read();
  }
}

function newsLines({ lines, more }, onRead) {
  if (!lines.length) return null;
  const list = h("ul.news");
  const rest = more > 0 && h("li.faint", `and ${count(more, "more item")}`);
  const showAll = () => fill(list, lines.map((line) => newsLine(line, onRead)), rest);
  if (lines.length <= FIRST_LINES + 1) return showAll();
  const unfold = button(`Show ${lines.length - FIRST_LINES} more`, () => showAll().closest(".change").focus({ preventScroll: true }), ".small");
  return fill(list, lines.slice(0, FIRST_LINES).map((line) => newsLine(line, onRead)), h("li", unfold));
}

function newsLine({ kind, name, old, new: now, link }, onRead) {
  const thing = name && /^https?:/.test(link) ? h("a", { href: link, target: "_blank", rel: "noreferrer", onclick: onRead }, name) : name;
  if (kind !== "changed") return h(`li.${kind}`, h("span.unseen", SIGNS[kind]), thing, (old || now) && h("span.faint", ` ${old || now}`));
  const arrow = [h("span", { "aria-hidden": "true" }, " → "), h("span.unseen", " to ")];
  return h("li.changed", thing, name && ": ", h("del", old || "nothing"), arrow, h("ins", now || "nothing"));
}
