// The part of the alert form that says which column of a group is watched.
import { fill, h } from "../kit/dom.js";
import { choice } from "../kit/forms.js";

const HINT = "Each page is judged by itself, also one that is added later.";

/** `scope` holds the form's choice of what the alert is about. The field is named `column_id`. */
export function columnChoice(groups, scope, value) {
  const element = h("div");
  function show() {
    const group = groups.find(({ id }) => scope.querySelector("select").value === `group_id:${id}`);
    const options = group && [["", "Whichever suits the conditions"], ...group.columns.map(({ id, title }) => [id, title])];
    element.hidden = !group;
    fill(element, group && choice("Column", "column_id", options, { value, hint: HINT }));
  }
  scope.addEventListener("change", show);
  show();
  return element;
}
