// On a block's screen: whether it is followed as a thing or a place, and the parts that don't count.
import { api } from "../kit/api.js";
import { button, h, say } from "../kit/dom.js";
import { card, count, hint, linkButton, row } from "../kit/parts.js";
import { otherThan } from "../picker/wishes.js";

const MEANINGS = {
  thing: "It moves with its name, and is missing if that goes.",
  place: "It shows whatever stands there.",
};

export function followsLine({ id, state, follows, description }, reload) {
  if (!follows) return null;
  async function turn() {
    const turned = await api.patch(`/v1/components/${id}`, { follows: otherThan(follows) });
    if (turned.state === "current") say(`It now follows ${turned.description}.`);
    await reload();
  }
  return h(
    "div.actions",
    h("span", "Follows ", h("b", description), ". ", h("span.faint", MEANINGS[follows])),
    state === "current" && button(`Follow the ${otherThan(follows)} instead`, turn, ".small"),
  );
}

export function picturesLine({ id, html, counts_pictures: counts }, reload) {
  if (!counts && !/<(img|svg)\b/.test(html)) return null;
  async function turn() {
    await api.patch(`/v1/components/${id}`, { counts_pictures: !counts });
    await reload();
  }
  return h(
    "div.actions",
    h("span", `A redrawn chart or a replaced picture ${counts ? "counts" : "does not count"} as a change.`),
    button(counts ? "Stop counting it" : "Count it", turn, ".small"),
  );
}

export function ignoredCard({ id, source_id: sourceId, state, ignore, ignored }, reload) {
  function partRow(part) {
    async function countAgain() {
      await api.patch(`/v1/components/${id}`, { ignore: ignore.filter((selector) => selector !== part.selector) });
      await reload();
    }
    const where = part.repeats ? `In ${count(part.count, "item")}` : "";
    const details = part.count ? where : "Not found at the last check. If it is still there, it counts again.";
    return row(part.text || "A part without text", details, button("Count it again", countAgain, ".small"));
  }
  return card(
    "Parts that don't count",
    state === "current" && linkButton("Choose parts", `#/sources/${sourceId}/pick?component=${id}&parts`, ".small"),
    ignored.length ? h("ul.rows", ignored.map(partRow)) : hint("Every change counts. You can leave out a view counter or a clock."),
  );
}
