// One followed block: how it was found, and its history.
import { api } from "../kit/api.js";
import { button, fill, h, say } from "../kit/dom.js";
import { addFeed } from "../kit/feeds.js";
import { choice, formDialog, renameDialog } from "../kit/forms.js";
import { badge, card, crumb, deleteButton, facts, heading, hint, linkButton, listing, row } from "../kit/parts.js";
import { pageChoice, placeTiles } from "../kit/placing.js";
import { exactly, when } from "../kit/time.js";
import { comparison } from "./comparison.js";
import { followsLine, ignoredCard, picturesLine } from "./component-wishes.js";
import { blockName, training } from "./source.js";
import { editSubscription } from "./subscription-form.js";
import { valueCard } from "./value-card.js";

export default async function componentScreen({ id, reload }) {
  const path = `/v1/components/${id}`;
  const component = await api.get(path);
  const [source, learnt, history] = await Promise.all([api.get(`/v1/sources/${component.source_id}`), training(id), historyOf(id)]);
  const name = blockName(component);
  const sourceHash = `#/sources/${source.id}`;

  async function addToPage() {
    const page = await formDialog("Add to a page", await pageChoice(), "Add", ({ page }) => placeTiles(page, [{ component_id: id }]));
    if (page) location.assign(page.url);
  }

  async function confirm({ selector }) {
    await api.patch(path, { selector, snapshot: source.snapshot, confirms: true });
    say("Confirmed. pagequilt learns from this.");
    await reload();
  }

  return [
    crumb(sourceHash, source.title || source.url),
    heading(
      name,
      button("Add to a page", addToPage),
      linkButton("Follow this on other pages", `#/groups/new?component=${id}`),
      button("Alert me", async () => (await editSubscription({ component_id: id, name })) && say("Alert added.")),
      button("Feed", () => addFeed({ name, component_id: id })),
      button("Rename", async () => (await renameDialog("Rename block", name, (title) => api.patch(path, { title }))) && reload()),
      linkButton("Pick again", `${sourceHash}/pick?component=${id}`),
      deleteButton("Stop following", name, "Its tiles and its history go too.", path, () => (location.hash = sourceHash), ""),
    ),
    await valueCard(component),
    card(
      "Tracking",
      badge(component.state),
      h(
        "div.stack",
        followsLine(component, reload),
        component.pinned && picturesLine(component, reload),
        h("p", component.state === "missing" ? "Not found: " : "Found: ", component.reason || "not read yet"),
        facts([
          component.state === "current" && ["Confidence", `${Math.floor(component.confidence * 100)}%`],
          ["Last changed", when(component.changed_at)],
          ["Last clipped", when(component.seen_at)],
        ]),
        h("details", h("summary", "What has been learnt"), learnt),
      ),
    ),
    component.suggestions.length > 0 &&
      card("Is it one of these?", null, h("ul.rows", component.suggestions.map((each) =>
        row(each.text || "A block without text", each.reason, button("Yes, this one", () => confirm(each), ".small"))))),
    component.pinned && ignoredCard(component, reload),
    history,
  ];
}

async function historyOf(id) {
  const detail = h("section.card", { "aria-label": "The chosen version" }, hint("There is no version yet."));
  const listed = [];
  let chosen;

  async function compared(version) {
    const shown = h("div");
    let against;
    async function compareWith(clip) {
      against = clip;
      const content = await comparison(id, { ...version, previous_clip: clip }).catch((error) => h("p.notice", error.message));
      if (against === clip) fill(shown, content);
    }
    await compareWith(version.previous_clip);
    const earlier = listed.slice(listed.indexOf(version) + 1).filter(({ type }) => type !== "component.missing");
    const options = [[version.previous_clip, "The version before"], ...earlier.slice(1).map(({ clip, at }) => [clip, exactly(at)])];
    const other = options.length > 1 && choice("Compare with", "against", options, { onchange: ({ target }) => compareWith(target.value) });
    return h("div.stack", h("h2", version.summary), other, shown);
  }

  function versionRow(version) {
    listed.push(version);
    const choose = button([h("span", exactly(version.at)), h("span.faint", version.summary)], async () => {
      chosen?.removeAttribute("aria-current");
      (chosen = choose).ariaCurrent = "true";
      const shown = await compared(version);
      if (chosen === choose) fill(detail, shown);
    });
    return h("li", choose);
  }

  const versions = listing(`/v1/components/${id}/history`, versionRow, hint("Nothing yet."));
  await versions.loaded;
  versions.querySelector("button")?.click();
  return h("div.history", card("History", null, h("div.versions", versions)), detail);
}
