// A refusal in the words of the form that met it: its labels and its units.

const MOST_TOLD = 3;

const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);
const labelOf = (control) => (control.labels?.[0]?.textContent ?? control.ariaLabel ?? "").trim();
const namesIn = (field) => field.split(".").filter((part) => /^[a-z_]+$/.test(part) && part !== "body");

/** The API counts components and subscriptions, which the screens call blocks and alerts. */
export const inScreenWords = (text) => text.replace(/\b(pinned )?components\b/g, "blocks").replace(/\bsubscriptions\b/g, "alerts");

/** `fault` is one of an answer's `errors`. Without a control, the field's own name is spelt out. */
export function inWords({ field, message, limit }, control) {
  const unit = control?.dataset.unit;
  if (unit && limit != null) message = message.replace(/[-\d,.]+$/, (limit / unit).toLocaleString("en"));
  const name = (control && labelOf(control)) || (namesIn(field).at(-1) ?? "").replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
  const line = control?.matches("textarea") && field.match(/\.(\d+)(\.|$)/);
  return sentence(name ? `${name}${line ? `, line ${+line[1] + 1}` : ""}: ${message}` : message);
}

/** What to tell the user of `form` about `error`, and the controls that are at fault. */
export function explain(error, form) {
  const all = [...form.querySelectorAll("[name]")].filter((control) => !control.closest("[hidden]"));
  const nameOf = (control) => control.dataset.sentAs ?? control.name;
  function controlFor(field) {
    const names = namesIn(field);
    // The outermost name first: `links.2.title` is about the links, and not about the tile's title.
    return [names.join("."), ...names].map((name) => all.find((control) => nameOf(control) === name)).find(Boolean);
  }
  const relabel = (text) =>
    text.replace(/`([\w.]+)`/g, (_, name) => (controlFor(name) ? `“${labelOf(controlFor(name))}”` : name));

  // A refusal with no list of faults may still open with a field's name.
  const [, field, message] = error.message.match(/^([a-z_.]+): (.*)/s) ?? [];
  const opening = field && controlFor(field) ? [{ field, message }] : [];
  const faults = (error.faults?.length ? error.faults : opening).map((fault) => [fault, controlFor(fault.field)]);
  const controls = faults.map(([, control]) => control).filter(Boolean);
  const told = [...new Set(faults.map((pair) => inWords(...pair)))].slice(0, MOST_TOLD).join(" ");
  const file = all.find((control) => control.files?.length);
  if (file && faults.length && !controls.length) {
    // The request was the file's content. One with the wrong fields is another kind of file.
    const isOtherKind = faults.some(([{ field, message }]) => !field.includes(".") && /^(This is required|There is no such field|This must be names)/.test(message));
    const why = isOtherKind ? "is not the kind of file that is asked for here." : `cannot be used. ${told}`;
    return { message: `${labelOf(file)}: ${file.files[0].name} ${why}`, controls: [file] };
  }
  return { message: relabel(told || error.message), controls };
}
