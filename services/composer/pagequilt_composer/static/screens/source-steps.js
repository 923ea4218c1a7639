// The list of a source's steps.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { hint } from "../kit/parts.js";

function inWords({ do: action, label, selector, text, enter }) {
  const name = label ? `“${label}”` : selector;
  if (action === "click") return `Click ${name}`;
  return action === "select" ? `Choose “${text}” in ${name}` : `Type “${text}” in ${name}${enter ? ", then Enter" : ""}`;
}

/** `edit(request)` runs a change of the source. */
export function stepList({ id, steps }, edit) {
  if (!steps.length) return hint("None yet.");
  const row = (step, place) => {
    const path = `/v1/sources/${id}/steps/${step.id}`;
    const onchange = ({ target }) => edit(() => api.patch(path, { optional: target.checked }));
    return h("li", h(
      "div.step",
      h("span", inWords(step)),
      h("label.tick", h("input", { type: "checkbox", checked: step.optional, onchange }), "optional"),
      button("Remove", () => edit(() => api.delete(path)), ".small", { "aria-label": `Remove step ${place + 1}` }),
    ));
  };
  return h("ol.steps", steps.map(row));
}
