import { h } from "../lib/dom.js";
import { readMoment } from "../lib/typing.js";
import { field, input, withCalendar } from "../parts/controls.js";
import { reader } from "../parts/forms.js";

/** The list of a board's seasons. @type {Kind} */
export function seasons({ label, value, other }) {
  /** @type {Map<HTMLInputElement, () => api.Json>} Each season's reader, by its id's field. */
  const rows = new Map();
  const add = h(
    "button",
    { type: "button", id: "add-season", class: "small", onclick: () => append({}).focus() },
    "Add a season",
  );
  const hint = h("small", {}, "Times are in the board's time zone. A date alone means the time at which periods turn.");
  const element = h("fieldset", { class: "full seasons" }, h("legend", {}, label), hint, add);

  /** @param {string} name @param {string | undefined} stored @param {string} placeholder */
  function moment(name, stored, placeholder) {
    const control = input({ name, value: stored, required: true, placeholder });
    const read = reader(control, (text) =>
      text === stored ? text : readMoment(text, String(other("timezone") ?? "UTC")),
    );
    return { element: withCalendar(control), read };
  }

  /** @param {Partial<api.Season>} season */
  function append(season) {
    const id = input({ name: "season-id", value: season.id, required: true, placeholder: "spring-cup" });
    const readId = reader(id, (text) => {
      if (!/^[a-z\d][\w.-]*$/i.test(text.trim()))
        throw new Error("Use only letters, digits, dots, dashes and underscores.");
      return text.trim();
    });
    const start = moment("season-start", season.start, "2027-03-01");
    const end = moment("season-end", season.end, "2027-06-01 18:00");
    const drop = () => {
      rows.delete(id);
      row.remove();
      add.focus();
    };
    const row = h(
      "div",
      { class: "season" },
      field("Id", id),
      field("Start", start.element),
      field("End", end.element),
      h("button", { type: "button", onclick: drop }, "Drop"),
    );
    rows.set(id, () => ({ ...season, id: readId(), start: start.read(), end: end.read() }));
    add.before(row);
    return id;
  }

  for (const season of /** @type {Partial<api.Season>[]} */ (value ?? [])) append(season);
  return {
    element,
    control: add,
    read: () => [...rows.values()].map((read) => read()),
    controlFor: (refusal) => [...rows.keys()].find((id) => refusal.includes(`"${id.value.trim()}"`)),
  };
}
