import { boardRoute, request } from "../lib/api.js";
import { boardConfig, isTemplate } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { go, links } from "../lib/links.js";
import { configForm } from "../parts/config.js";
import { confirm, form } from "../parts/forms.js";
import { heading, toast } from "../parts/page.js";

/** @type {View} */
export async function settingsView(visit) {
  const { name, admin } = visit;
  const config = configForm(await boardConfig(visit), true);

  async function save() {
    await request("PUT", boardRoute(name, "config"), { body: config.read() });
    toast("The settings are saved.");
    go(links.board(name));
  }
  const lost = isTemplate(name)
    ? "Every board of this template is deleted too, with its scores."
    : "All its scores, periods and history are deleted.";
  const remove = () =>
    confirm(
      {
        title: `Delete ${name}?`,
        verb: "Delete for good",
        danger: true,
        type: name,
        body: h("p", {}, `${lost} This cannot be undone.`),
      },
      async () => {
        await request("DELETE", boardRoute(name, "config"));
        toast(`${name} is deleted.`);
        go("/");
      },
    );

  return [
    heading(`Settings of ${name}`, {
      parent: [name, links.board(name)],
      about: admin
        ? "What stored scores depend on is fixed. To change it, make a new board."
        : "Changing these needs the admin key.",
    }),
    form(
      "stack",
      save,
      h("fieldset", { class: "stack", disabled: !admin }, config.element),
      admin &&
        h(
          "div",
          { class: "actions" },
          h("button", { type: "submit", class: "primary" }, "Save"),
          h("button", { type: "button", class: "danger push", onclick: remove }, "Delete board"),
        ),
    ),
  ];
}
