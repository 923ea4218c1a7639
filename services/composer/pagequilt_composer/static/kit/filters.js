// A list's search and filters. They live in the address, so that Back and a bookmark keep them.
import { withQuery } from "./api.js";
import { h } from "./dom.js";

const TYPING_MS = 200;

export class Filters {
  /** `onChange` runs after each change. */
  constructor(query, onChange) {
    this.values = Object.fromEntries(query);
    this.onChange = onChange;
    this.path = location.hash.split("?")[0];
  }

  get isSet() {
    return Object.keys(this.values).length > 0;
  }

  /** An empty value takes a filter off. */
  set(changes) {
    if (location.hash.split("?")[0] !== this.path) return; // typed just before leaving
    this.values = Object.fromEntries(Object.entries({ ...this.values, ...changes }).filter(([, value]) => value));
    history.replaceState(null, "", withQuery(this.path, this.values));
    return this.onChange();
  }

  search(label) {
    let typing;
    const oninput = ({ target }) => {
      clearTimeout(typing);
      typing = setTimeout(() => this.set({ q: target.value.trim() }), TYPING_MS);
    };
    return h("input", { type: "search", value: this.values.q, maxlength: 200, placeholder: label, "aria-label": label, autocomplete: "off", oninput });
  }

  /** `options` are pairs of a value and its label. */
  choice(label, name, options) {
    const items = options.map(([value, text]) => h("option", { value, selected: value === this.values[name] }, text));
    return h("select", { "aria-label": label, onchange: ({ target }) => this.set({ [name]: target.value }) }, items);
  }

  pageChoice(pages) {
    return pages.length > 0 && this.choice("Page", "page_id", [["", "Any page"], ...pages.map(({ id, title }) => [id, title])]);
  }
}
