// Exporting all that a user has set up, and importing such an export.
import { api } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { inScreenWords } from "../kit/faults.js";
import { field, formDialog, infoDialog } from "../kit/forms.js";
import { card, count, facts } from "../kit/parts.js";

const NOUNS = { components: "block", waiting_watches: "waiting pick" };

export async function setUpCard(usage, reload) {
  const leftOut = await api.all("/v1/export/left-out");
  return card(
    "Your set-up",
    [h("a.button", { href: "/v1/export", download: "pagequilt.json" }, "Export"), button("Import", () => importSetUp().then(reload))],
    facts(Object.entries(usage).map(([what, { used, limit }]) => [inScreenWords(what), limit === null ? used : `${used} of ${limit}`])),
    h("p.faint", "An export holds all that you have set up, but not these:"),
    h("ul.faint", leftOut.map((sentence) => h("li", sentence))),
    h("p.faint", "Coming from changedetection.io, urlwatch or a feed reader? ", h("a", { href: "#/import" }, "Bring your watches"), "."),
  );
}

async function importSetUp() {
  const fields = [h("p", "What it holds is added to what you have. Nothing doubles."), field("Exported file", "file", { type: "file", accept: ".json", required: true })];
  const result = await formDialog("Import a set-up", fields, "Import", async ({ file }) => {
    const setUp = await new Response(file).json().catch(() => null);
    if (!setUp?.version) throw new Error(`${file.name} is not a file that Export made.`);
    return api.post("/v1/import", setUp);
  });
  if (!result) return;
  const added = Object.entries(result.added)
    .filter(([, n]) => n)
    .map(([kind, n]) => count(n, NOUNS[kind] ?? kind.replaceAll("_", " ").replace(/s$/, "")));
  await infoDialog(
    "Imported",
    h("p", added.length ? `Added ${new Intl.ListFormat("en-GB").format(added)}.` : "You have all of it already."),
    result.notes.map((note) => h("p.notice", note)),
  );
}
