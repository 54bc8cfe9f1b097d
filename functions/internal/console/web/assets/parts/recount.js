import { post, url } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { check, form, input } from "./forms.js";
import { card, note } from "./page.js";

/** Runs a recount part by part, and lists what it finds. @param {AbortSignal} signal */
export function recount(signal) {
  const repair = input({ type: "checkbox", name: "repair" });
  const [progress, findings] = [h("p", { role: "status" }), h("ul")];

  async function run() {
    const repairing = String(repair.checked);
    let [cursor, checked] = ["", 0];
    fill(findings);
    do {
      fill(progress, `Checking: ${plural(checked, "record")} so far…`);
      /** @type {api.Verification} */
      const part = await post(url("/v1/verify", { cursor, repair: repairing }), undefined, signal);
      findings.append(
        ...part.faults.map(({ where, problem, repaired }) =>
          h("li", {}, `${where}: ${problem}${repaired ? " (repaired)" : ""}`),
        ),
      );
      checked += part.checked;
      cursor = part.next ?? "";
    } while (cursor);
    const faults = findings.childElementCount;
    fill(progress, `Checked ${plural(checked, "record")}: ${faults ? plural(faults, "fault") : "everything agrees"}.`);
  }

  return card(
    "Recount",
    form(
      "stack body",
      run,
      note("Checks every count and index against the records. It reads the whole store, which Datastore bills."),
      h(
        "div",
        { class: "actions" },
        h("button", { id: "recount" }, "Run a recount"),
        check("Repair what is wrong", repair),
      ),
      progress,
      findings,
    ),
  );
}
