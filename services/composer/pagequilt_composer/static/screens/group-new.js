// "Follow this on other pages": the blocks to look for, and the pages to look on.
import { api, withQuery } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { form, tick } from "../kit/forms.js";
import { crumb, heading, hint } from "../kit/parts.js";
import { asExample, exampleInWords, examplesOf, pageForm, tellSkipped } from "./group-fields.js";

export default async function newGroup({ query }) {
  const chosen = await api.get(`/v1/components/${query.get("component")}`);
  const [source, others, pages] = await Promise.all([api.get(`/v1/sources/${chosen.source_id}`), examplesOf(chosen.source_id), pageForm()]);
  const examples = [chosen, ...others.filter(({ id }) => id !== chosen.id)];
  const hasSecrets = source.signs_in || source.cookie_names.length + source.header_names.length > 0;

  async function preview(values) {
    const ticked = examples.filter(({ id }) => values[id]);
    if (!ticked.length) throw new Error("Tick at least one column.");
    const components = [];
    for (const example of ticked) components.push(await asExample(example));
    const wanted = await pages.pagesFrom(values, components.map((id) => ["component", id]));
    const group = await api.post("/v1/groups", { components, ...wanted });
    await tellSkipped(group);
    location.hash = withQuery(`/groups/${group.id}`, { page: query.get("page") });
  }

  const columns = h(
    "fieldset",
    h("legend", "Columns"),
    examples.map((example) => tick(exampleInWords(example), example.id, example === chosen)),
    h("span.faint", h("a", { href: `#/sources/${source.id}/pick` }, "Pick another block"), " to have more. Columns can be added later too."),
  );
  const settings = hint(`Pages on ${new URL(source.url).host} are fetched as this one is${hasSecrets ? ", with its sign-in, cookies and headers. Other sites get none of those" : ""}. Nothing is followed until you have seen the preview.`);
  return [
    crumb(`#/components/${chosen.id}`, chosen.title || source.title),
    heading("Follow this on other pages"),
    h("div.card.group-form", form([columns, pages.fields, settings], "Preview", preview)),
  ];
}
