// The dialog in which an alert is made or edited.
import { api } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { choice, field, formDialog, secretDialog, tick, valuesOf } from "../kit/forms.js";
import { destinationFields } from "./alert-destination.js";
import { messagePreview } from "./alert-preview.js";
import { columnChoice } from "./group-column-choice.js";
import { valueConditionsInWords, valueFields } from "./value-conditions.js";

const TYPES = [["component.updated", "changes"], ["component.missing", "goes missing"], ["component.recovered", "comes back"]];
const SCOPES = ["component_id", "source_id", "page_id", "group_id"];

export function showSigningSecret(secret) {
  return secretDialog("Signing secret", "The receiver checks each request with it, as the Standard Webhooks spec says.", secret);
}

/** `present` is a subscription, or what is already known of a new one. */
export async function editSubscription(present) {
  const groups = (await api.all("/v1/groups")).filter((group) => !group.is_preview);
  const [destination, scope] = await Promise.all([destinationFields(present), scopeChoice(present, groups)]);
  const conditions = present.conditions ?? {};
  const aboutValue = valueFields(conditions, () => scope.querySelector("select").value.match(/^component_id:(.*)/)?.[1]);
  scope.onchange = aboutValue.readAgain;
  const hasValue = await aboutValue.readAgain();
  const isOpen = conditionsInWords(conditions).length > 0 || (Boolean(hasValue || present.group_id) && !present.id);
  const preview = messagePreview();
  const fields = h(
    "div.stack",
    field("Name", "name", { value: present.name }),
    scope,
    columnChoice(groups, scope, conditions.column_id),
    destination.element,
    conditionFields(conditions, aboutValue.element, isOpen),
    preview.element,
  );

  async function draftFrom(values) {
    const [scopeName, scopeId] = values.scope.split(":");
    return {
      name: values.name,
      ...destination.draft(values),
      ...Object.fromEntries(SCOPES.map((name) => [name, name === scopeName ? scopeId : null])),
      conditions: { ...conditionsFrom(values), ...(await aboutValue.conditions(values)) },
    };
  }
  preview.follow(fields, () => draftFrom(valuesOf(fields)));

  const saved = await formDialog(present.id ? "Edit alert" : "New alert", fields, "Save", async (values) => {
    const draft = await draftFrom(values);
    await destination.keepTimeZone(draft);
    return present.id ? api.patch(`/v1/subscriptions/${present.id}`, draft) : api.post("/v1/subscriptions", draft);
  });
  if (saved?.secret) await showSigningSecret(saved.secret);
  return saved;
}

async function scopeChoice(present, groups) {
  const [pages, sources, component] = await Promise.all([
    api.all("/v1/pages"),
    api.all("/v1/sources", { limit: 1000 }),
    present.component_id && api.get(`/v1/components/${present.component_id}`),
  ]);
  const options = [
    ["", "All my blocks"],
    ...(component ? [[`component_id:${component.id}`, `Block: ${component.title}`]] : []),
    ...groups.map(({ id, title }) => [`group_id:${id}`, `Group: ${title}`]),
    ...pages.map(({ id, title }) => [`page_id:${id}`, `Page: ${title}`]),
    ...sources.map(({ id, title, url }) => [`source_id:${id}`, `Source: ${title || url}`]),
  ];
  const name = SCOPES.find((name) => present[name]);
  return choice("About", "scope", options, { value: name && `${name}:${present[name]}` });
}

function conditionFields({ types = [], new_items_only: newOnly, contains }, aboutValue, open) {
  return h(
    "details",
    { open },
    h("summary", "Conditions"),
    h(
      "div.stack",
      aboutValue,
      field("Only when new text contains", "contains", { value: contains }),
      tick("Only when there are new items", "new_items_only", newOnly),
      h("div.actions", "Only when a block", TYPES.map(([type, label]) => tick(label, type, types.includes(type)))),
    ),
  );
}

function conditionsFrom(values) {
  const { new_items_only, contains } = values;
  return { types: TYPES.map(([type]) => type).filter((type) => values[type]), new_items_only, contains, column_id: values.column_id || null };
}

/** A phrase for each that is set. */
export function conditionsInWords(conditions) {
  const types = TYPES.filter(([type]) => conditions.types?.includes(type)).map(([, label]) => label);
  return [
    types.length > 0 && `a block ${types.join(" or ")}`,
    conditions.new_items_only && "there are new items",
    conditions.contains && `new text contains “${conditions.contains}”`,
    ...valueConditionsInWords(conditions),
  ].filter(Boolean);
}
