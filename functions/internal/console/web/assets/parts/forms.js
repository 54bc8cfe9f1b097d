import { fill, h } from "../lib/dom.js";
import { problem } from "./page.js";

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/** @param {string} label @param {HTMLInputElement} box */
export const check = (label, box) => h("label", { class: "check" }, box, label);

/** @param {import("../lib/dom.js").Attributes} attributes */
export const input = (attributes) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/**
 * @param {import("../lib/dom.js").Attributes} attributes
 * @param {string[][]} choices Pairs of a value and its label.
 * @param {string | null} [chosen] Added to the choices if they lack it, as a link may name any.
 */
export function select(attributes, choices, chosen) {
  const all = !chosen || choices.some(([value]) => value === chosen) ? choices : [[chosen, chosen], ...choices];
  return h(
    "select",
    attributes,
    all.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * Makes a form that runs one submission at a time, and shows why one failed.
 * @param {string} className
 * @param {() => void | Promise<void>} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const outcome = h("div", { class: "outcome" });
  const element = h("form", { class: className }, children, outcome);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(outcome);
    try {
      await submit();
    } catch (error) {
      fill(outcome, problem(error)).scrollIntoView({ block: "nearest" });
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/**
 * Asks before doing something. The dialog stays open if that fails.
 * @param {{title: string, body: Child, verb: string, danger?: boolean, type?: string}} question
 *   With `type`, the user must type that text first.
 * @param {(report: (progress: string) => void, closed: AbortSignal) => Promise<void>} act
 */
export function confirm({ title, body, verb, danger, type }, act) {
  const progress = h("p", { class: "muted", role: "status" });
  const typed = input({ name: "confirmation", required: true });
  const closed = new AbortController();
  const submit = async () => {
    if (type && typed.value !== type) throw new Error(`Type “${type}” to confirm.`);
    await act((text) => fill(progress, text), closed.signal);
    dialog.close();
  };
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    form(
      "stack",
      submit,
      h("h2", { id: "question" }, title),
      body,
      type && field(`Type “${type}” to confirm`, typed),
      progress,
      h(
        "div",
        { class: "actions end" },
        h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
        h("button", { type: "submit", class: danger ? "primary danger" : "primary" }, verb),
      ),
    ),
  );
  dialog.addEventListener("close", () => {
    closed.abort();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}
