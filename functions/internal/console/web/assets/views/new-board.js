import { boardRoute, request } from "../lib/api.js";
import { everyBoard } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { go, links } from "../lib/links.js";
import { configForm } from "../parts/config.js";
import { field, form, input } from "../parts/forms.js";
import { heading, toast } from "../parts/page.js";

/** @type {View} */
export async function newBoardView({ signal }) {
  const name = input({ name: "name", required: true, placeholder: "arena" });
  const config = configForm({}, false);

  async function create() {
    const board = name.value.trim();
    // The same request edits a board that exists.
    for await (const other of everyBoard(signal)) {
      if (other.name === board) throw new Error(`There is already a board called “${board}”. Choose another name.`);
    }
    await request("PUT", boardRoute(board, "config"), { body: config.read() });
    toast(`${board} is ready for scores.`);
    go(links.board(board));
  }

  return [
    heading("New board", {
      parent: ["Boards", "/"],
      about: "Only the name is needed. Bounds, grace, storage and future seasons can change later; the rest cannot.",
    }),
    form(
      "stack",
      create,
      h(
        "div",
        { class: "card" },
        h(
          "div",
          { class: "fields body" },
          field("Name", name, "Letters, digits, dots, colons, dashes and underscores. End it in .* for a template."),
        ),
      ),
      config.element,
      h(
        "div",
        { class: "actions" },
        h("button", { type: "submit", class: "primary" }, "Create board"),
        h("a", { class: "button", href: "/" }, "Cancel"),
      ),
    ),
  ];
}
