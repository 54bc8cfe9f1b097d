import { h } from "../lib/dom.js";
import { auditLog } from "../parts/actions.js";
import { heading } from "../parts/page.js";

/** @type {View} */
export async function auditView({ signal }) {
  return [
    heading("Audit log", { about: "Every act of moderation, newest first." }),
    h("div", { class: "card" }, await auditLog(signal)),
  ];
}
