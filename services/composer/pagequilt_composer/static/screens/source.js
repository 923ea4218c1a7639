// One source: its health, its schedule, and what has been learnt of its blocks.
import { api } from "../kit/api.js";
import { checkNow, sourceWhen } from "../kit/checks.js";
import { button, h, say } from "../kit/dom.js";
import { confirmDialog } from "../kit/forms.js";
import { badge, card, count, crumb, deleteButton, facts, heading, hint, linkButton, listing, row } from "../kit/parts.js";
import { duration, when } from "../kit/time.js";
import { proxyName } from "./proxies.js";
import { editSource } from "./source-settings.js";
import { signInRemedies } from "./source-sign-in.js";
import { stepList } from "./source-steps.js";

export default async function sourceScreen({ id, signal, reload }) {
  const path = `/v1/sources/${id}`;
  const source = await api.get(path);
  const blocks = listing(`${path}/components`, (component) => blockRow(component, source), hint("None yet. Pick the parts of this page that you care about."), { pinned: true });
  await blocks.loaded;
  const name = source.title || source.url;
  if (source.state === "pending") {
    const reloadOnceRead = () => signal.aborted || reload();
    sourceWhen(id, ({ state }) => state !== "pending", signal).then(reloadOnceRead, reloadOnceRead);
  }

  async function check() {
    say("Checking…");
    const { problem } = await checkNow(id, signal);
    if (signal.aborted) return;
    say(problem ? "The check met a problem." : "Checked.");
    await reload();
  }

  const settings = async () => (await editSource(source)) && reload();
  const awaitsSecrets = source.problem?.code === "needs_secrets";
  const awaitsTexts = awaitsSecrets && source.steps.some((step) => step.secret);

  async function togglePause() {
    const toggle = () => api.patch(path, { paused: !source.paused });
    const risk = "The site may show other content to a visitor who is not signed in.";
    if (await (awaitsSecrets ? confirmDialog("Resume without its secrets?", risk, "Resume", toggle) : toggle())) await reload();
  }

  const edit = (request) => request().then(reload, (error) => say(error.message));

  return [
    crumb("#/sources", "Sources"),
    heading(
      name,
      button("Check now", check),
      button(source.paused ? "Resume" : "Pause", togglePause),
      linkButton("Changes", `#/changes?source_id=${id}`),
      button("Settings", settings),
      deleteButton("Delete", name, "Its blocks, their tiles and their history go too.", path, () => (location.hash = "/sources"), ""),
    ),
    (source.problem || source.notice) &&
      h("div.notice.remedied", h("span", source.problem?.message ?? source.notice, awaitsTexts && " Press Text beside each secret step."), signInRemedies(source, signal, reload), awaitsSecrets && button("Enter cookies or headers", settings)),
    source.attention?.code === "unpicked" &&
      h("div.notice.remedied", h("span", source.attention.message), linkButton("Pick it", `#/sources/${id}/pick`), button("Stop looking", () => edit(() => api.delete(`${path}/waiting-watches`)))),
    card(
      "Health",
      badge(source.state),
      h("p.crumb", h("a", { href: source.url, rel: "noreferrer", target: "_blank" }, source.url)),
      facts([
        ["Last check", when(source.checked_at)],
        ["Last success", when(source.succeeded_at)],
        ["Next check", when(source.next_check_at, "not scheduled")],
        ["Present interval", source.interval ? duration(source.interval) : "not known yet"],
        ["Checks", [source.checks, source.failures > 0 && `, the last ${source.failures} failed`]],
        ["Uses a browser", source.steps.length ? "yes, for its steps" : source.render === "auto" ? (source.rendered ? "yes, as the page needs it" : source.notice ? "it could not be tried" : "not needed") : source.render],
        ["Signs in", source.signs_in ? "with a name and a password" : "no"],
        source.proxy_id && ["Proxy", await proxyName(source.proxy_id)],
        ["Cookies", source.cookie_names.join(", ") || "none"],
        ["Headers", source.header_names.join(", ") || "none"],
      ]),
    ),
    source.steps.length > 0 && card("Steps", linkButton("Use the page", `#/sources/${id}/pick?use=1`), stepList(source, edit)),
    card("Followed blocks", linkButton("Pick blocks", `#/sources/${id}/pick`, ".primary"), blocks),
  ];
}

export const blockName = ({ title, state }) => title || (state === "pending" ? "A block that has not been read yet" : "Untitled block");

function blockRow(component, source) {
  const learnt = h("details", h("summary", "What has been learnt"));
  learnt.addEventListener("toggle", async () => learnt.append(await training(component.id)), { once: true });
  return row(
    h("a", { href: `#/components/${component.id}` }, blockName(component)),
    component.state === "pending" ? `It is looked for once the page has been read${source.paused ? ", but the source is paused" : ""}.` : [h("div", component.reason), learnt],
    component.state !== "pending" && h("span.faint", "changed ", when(component.changed_at)),
    badge(component.state === "current" && source.problem ? "stale" : component.state),
  );
}

export async function training(componentId) {
  const { kind, samples, learnt } = await api.get(`/v1/components/${componentId}/training`);
  if (!samples) return hint("Nothing yet: the block has not been read.");
  return h("div", `From ${count(samples, "snapshot")}, this block looks ${kind}.`, h("ul", learnt.map((fact) => h("li", fact))));
}
