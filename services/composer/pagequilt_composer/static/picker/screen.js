// The picker's screen: waits for the page, then lets the user add blocks or pick one again.
import { api, withQuery } from "../kit/api.js";
import { checkNow, sourceWhen } from "../kit/checks.js";
import { button, fill, h } from "../kit/dom.js";
import { form, tick } from "../kit/forms.js";
import { count, heading, linkButton } from "../kit/parts.js";
import { pageChoice, placeTiles } from "../kit/placing.js";
import { when } from "../kit/time.js";
import { editSource } from "../screens/source-settings.js";
import { signInRemedies } from "../screens/source-sign-in.js";
import { stepList } from "../screens/source-steps.js";
import { Chooser } from "./chooser.js";
import { lostWatches } from "./lost-watches.js";
import { pickAgain } from "./picking-again.js";
import { productAlerts } from "./product-alerts.js";
import { pageUser } from "./using.js";

export default async function picker({ id, query, signal, reload }) {
  const source = await api.get(`/v1/sources/${id}`);
  const again = query.get("component");
  const fixed = again && query.has("parts") ? await api.get(`/v1/components/${again}`) : null;
  if (fixed && fixed.state !== "current") throw new Error("Parts can be chosen only while the block is found.");
  const title = again ? "Pick the block again" : `Pick from ${source.title || source.url}`;
  const body = h("div");

  function wait(until) {
    const detail = h("p");
    fill(body, h("div.empty.waiting", { role: "status" }, h("h2", "Fetching the page…"), h("p", source.url), detail));
    const explain = ({ next_check_at: next }) => {
      const isPutOff = new Date(next) - Date.now() > 60_000;
      fill(detail, isPutOff && ["The site asks for a pause, so its turn comes ", when(next), "."]);
    };
    until(explain).then(
      () => signal.aborted || reload(),
      (error) => fill(body, h("p.notice.bad", error.message)),
    );
  }

  const fetchAgain = (label) => button(label, () => wait(() => checkNow(id, signal)));
  const settings = button("Source settings", async () => {
    const saved = await editSource(source);
    if (saved) wait(() => checkNow(id, signal));
  });

  const edit = (request) => wait(request);
  const isUsing = query.has("use");
  const otherMode = withQuery(`#/sources/${id}/pick`, { ...Object.fromEntries(query), use: isUsing ? null : 1 });
  const usingLabel = source.steps.length ? `Use the page (${count(source.steps.length, "step")})` : "Use the page";
  const switchMode = isUsing ? linkButton("Pick blocks", otherMode, ".primary") : source.is_html && linkButton(usingLabel, otherMode);
  const remedies = signInRemedies(source, signal, reload);

  if (fixed) return [heading("Choose the parts that don't count"), partsChooser(fixed, signal)];
  const isUnreadable = source.problem?.code === "unreadable";
  if (source.snapshot && !isUnreadable) {
    const chooser = isUsing ? pageUser(source, signal, edit) : await chooserFor(source, again, query, signal);
    fill(body, source.problem && h("div.notice.remedied", h("span", source.problem.message), remedies), chooser);
    return [heading(title, h("span.faint", "as seen ", when(source.succeeded_at)), switchMode, fetchAgain("Fetch again"), settings), body];
  }
  if (source.problem) {
    const giveUp = button("Forget this address", async () => {
      await api.delete(`/v1/sources/${id}`);
      location.hash = "/add";
    });
    fill(body, h(
      "div.card.stack",
      h("h2", `The page could not be ${isUnreadable ? "read" : "fetched"}`),
      h("p", source.url),
      h("p.notice.bad", { role: "alert" }, source.problem.message),
      source.steps.length > 0 && stepList(source, edit),
      h("div.actions", remedies, source.problem.code !== "sign_in_refused" && fetchAgain("Try again"), settings, source.pinned ? linkButton("See the source", `#/sources/${id}`) : giveUp),
    ));
  } else {
    wait((explain) => sourceWhen(id, (now) => now.snapshot || now.problem, signal, explain));
  }
  return [heading(title), body];
}

function partsChooser(component, signal) {
  const { id, source_id: sourceId, selector, snapshot } = component;
  async function save() {
    const [pick] = await chooser.picks();
    await api.patch(`/v1/components/${id}`, { selector, snapshot, confirms: true, ...pick?.wishes });
    location.hash = `/components/${id}`;
  }
  const takes = form(null, "Save", save, linkButton("Cancel", `#/components/${id}`));
  const chooser = new Chooser({ sourceId, snapshot, offers: [], takes, fixed: component, signal });
  return chooser.element;
}

/** A busy server answers with the offers that it has, which may be older or none. */
async function offersFor(path, snapshot, tries = 4) {
  const answer = await api.get(path);
  return answer.snapshot >= snapshot || tries === 1 ? answer : offersFor(path, snapshot, tries - 1);
}

async function chooserFor(source, again, query, signal) {
  const pageId = query.get("page");
  const path = `/v1/sources/${source.id}/components`;
  const [{ items: offers, snapshot: indexed }, lost] = await Promise.all([offersFor(path, source.snapshot), lostWatches(source, query.get("watch"))]);
  const pages = await pageChoice(pageId ?? lost.pageId);
  const snapshot = indexed ?? source.snapshot;

  async function picks() {
    const chosen = await chooser.picks();
    if (!chosen.length) throw new Error("Choose a block first: click it, or tick it in the list.");
    return chosen;
  }

  /** Once the source is checked again, only this list can tell that a block is followed already. */
  async function pin({ selector, wishes = {} }) {
    const followed = offers.find((offer) => offer.pinned && offer.selector === selector);
    if (!followed) return api.post(path, { selector, snapshot, ...wishes });
    const hasWishes = Object.values(wishes).some((wish) => wish !== undefined);
    return hasWishes ? api.patch(`/v1/components/${followed.id}`, { selector, snapshot, confirms: true, ...wishes }) : followed;
  }

  async function add({ page, watch }) {
    const tiles = [];
    for (const pick of await picks()) tiles.push({ component_id: (await pin(pick)).id });
    if (watch) await lost.give(watch, tiles.map((tile) => tile.component_id));
    location.assign((await placeTiles(page, tiles)).url);
  }

  async function replace({ confirms }) {
    const [{ selector, wishes }] = await picks();
    const next = await pickAgain(source.id, again, pageId, { selector, snapshot, confirms, ...wishes });
    if (next) location.assign(next);
  }

  const takes = again ? form(tick("The same block as before", "confirms"), "Use this block", replace) : form([lost.field, pages], "Add to page", add);
  takes.classList.add("destination");
  const chooser = new Chooser({ sourceId: source.id, snapshot, offers, takes, takesSeveral: !again, sought: query.get("find"), signal });
  if (!again) chooser.element.querySelector(".panel").prepend(productAlerts(offers, pin));
  return chooser.element;
}
