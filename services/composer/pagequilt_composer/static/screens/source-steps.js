// The list of a source's steps.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { field, formDialog, tick } from "../kit/forms.js";
import { hint } from "../kit/parts.js";

function inWords({ do: action, label, selector, text, secret, enter }) {
  const name = label ? `“${label}”` : selector;
  if (action === "click") return `Click ${name}`;
  return action === "select" ? `Choose “${text}” in ${name}` : `Type ${secret ? "a secret text" : `“${text}”`} in ${name}${enter ? ", then Enter" : ""}`;
}

function textDialog(path, { text, secret }) {
  const fields = [field("Text", "text", { value: text, required: true, autocomplete: "off" }), tick("Keep it secret: encrypted, and neither shown nor exported", "secret", secret)];
  return formDialog("What the step types", fields, "Save", (values) => api.patch(path, values));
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
      step.do === "fill" && button("Text", () => edit(() => textDialog(path, step)), ".small", { "aria-label": `Enter the text of step ${place + 1}` }),
      button("Remove", () => edit(() => api.delete(path)), ".small", { "aria-label": `Remove step ${place + 1}` }),
    ));
  };
  return h("ol.steps", steps.map(row));
}
