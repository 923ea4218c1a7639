// Writing a note, or a tile of links.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { dialog, field, form, linesOf, sideBySide, textArea, tick } from "../kit/forms.js";
import { deleteButton } from "../kit/parts.js";

/** `kind` is "text" or "links". */
export function addNote(path, kind) {
  const save = (draft) => api.post(`${path}/notes`, { ...draft, height: rowsFor(draft) });
  return noteDialog(kind === "text" ? "Add a note" : "Add links", {}, [kind], save);
}

export async function editNote(path, id) {
  const note = (await api.get(path)).notes.find((each) => each.id === id);
  const notePath = `${path}/notes/${id}`;
  const span = (label, name) => field(label, name, { type: "number", min: 1, max: 12, value: note[name], required: true });
  const kinds = ["text", "links"].filter((kind) => note[kind].length);
  return noteDialog("Tile settings", note, kinds.length ? kinds : ["text"], (draft) => api.patch(notePath, draft), (close) => [
    sideBySide(span("Columns", "width"), span("Rows", "height")),
    h("div.actions", deleteButton("Delete", "this tile", "What you wrote in it is lost.", notePath, close)),
  ]);
}

function noteDialog(title, note, kinds, save, more = () => []) {
  const fields = {
    text: textArea("Text", "text", { value: note.text, rows: 7, spellcheck: "true", required: true, autofocus: true }),
    links: textArea("Links", "links", {
      value: note.links?.map(({ title, url }) => `${title} ${url}`.trim()).join("\n"),
      rows: 7,
      required: true,
      autofocus: true,
      placeholder: "Mail mail.example.com\nTide tables https://example.org/tides",
      hint: "One on each line: an address, and a name if you like.",
    }),
  };
  return dialog(title, (close) =>
    form(
      [field("Name", "title", { value: note.title }), kinds.map((kind) => fields[kind]), tick("Hide it from visitors of a shared page", "is_private", note.is_private), more(close)],
      "Save",
      ({ links, ...draft }) => save({ ...draft, links: links && linesOf(links).map(linkOf) }).then(close),
      button("Cancel", () => close()),
    ),
  );
}

/** The name may stand on either side of the address, or as in Markdown. */
function linkOf(line) {
  const [, title, url] = line.match(/^(?:[-*] )?\[(.*)\]\((\S+)\)$/) ?? [];
  if (url) return { url, title };
  const words = line.split(/\s+/);
  const places = [/^https?:/i, /\w[.:]\w.*\//, /\w[.:]\w/].map((sign) => words.findLastIndex((word) => sign.test(word)));
  const [address] = words.splice(places.find((place) => place >= 0) ?? -1, 1);
  return { url: address, title: words.join(" ").replace(/^[-–—|:\s]+|[-–—|:\s]+$/g, "") };
}

/** In a tile one column wide, a row holds about six lines of 40 characters, or eight links. */
function rowsFor({ text = "", links = [] }) {
  const lines = text.split("\n").reduce((sum, line) => sum + Math.ceil((line.length || 1) / 40), 0);
  return Math.min(4, Math.ceil(Math.max((lines + 2) / 7, (links.length + 2) / 8)));
}
