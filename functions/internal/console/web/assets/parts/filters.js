// A search form made from a collection's schema.
import { h } from "../lib/dom.js";
import { input, select } from "./forms.js";

/** @type {Record<string, string>} */
export const operatorNames = {
  contains: "contains",
  prefix: "starts with",
  suffix: "ends with",
  word_prefix: "word prefix",
  words: "has words",
  eq: "is",
  ne: "is not",
  in: "is one of",
  gte: "at least",
  gt: "above",
  lte: "at most",
  lt: "below",
};

/** @typedef {{element: HTMLElement, read: () => string[][]}} Filter `read` returns query parameters. */

/**
 * Returns a filter for each field and flag, filled in from a query.
 * @param {api.Schema} schema
 * @param {URLSearchParams} query
 * @returns {Filter[]}
 */
export function filtersOf({ fields = {}, flags = {} }, query) {
  /** @type {[string, api.Field][]} */
  const all = [
    ...Object.entries(fields),
    ...Object.keys(flags).map((name) => /** @type {[string, api.Field]} */ ([name, { type: "boolean" }])),
  ];
  return all
    .filter(([, field]) => operatorsOf(field).length > 0)
    .map(([name, field], at) => {
      const rows = conditionsOf(name, field, query).map(([operator, value], i) =>
        condition(`filter-${at}-${i}`, name, field, operator, value),
      );
      return {
        element: h(
          "fieldset",
          { class: "filter" },
          h("legend", {}, name),
          rows.map(({ element }) => element),
        ),
        read: () => rows.flatMap(({ read }) => read()),
      };
    });
}

/** @param {api.Field} field */
const isRange = ({ type }) => type === "number" || type === "time";

/** @param {api.Field} field */
function operatorsOf(field) {
  if (field.type === "text") return field.match ?? [];
  if (field.type === "boolean") return ["eq", "ne"];
  return [...(isRange(field) ? ["gte", "gt", "lte", "lt"] : []), "eq", "ne", "in"];
}

/**
 * Returns the query's operators and values for a field, and blank ones to fill in.
 * @param {string} name @param {api.Field} field @param {URLSearchParams} query
 */
function conditionsOf(name, field, query) {
  const operators = operatorsOf(field);
  const given = operators.flatMap((operator) => {
    const values = query.getAll(`${name}.${operator}`);
    return operator === "in" && values.length > 0
      ? [[operator, values.join(", ")]]
      : values.map((value) => [operator, value]);
  });
  if (!isRange(field)) return given.length > 0 ? given : [[operators[0], ""]];
  if (given.length > 1) return given;
  if (given[0]?.[0].startsWith("lt")) return [["gte", ""], ...given];
  return [given[0] ?? ["gte", ""], ["lte", ""]];
}

/**
 * @param {string} id @param {string} name @param {api.Field} field @param {string} operator @param {string} value
 * @returns {Filter}
 */
function condition(id, name, field, operator, value) {
  const how = select(
    { "aria-label": `How to match ${name}` },
    operatorsOf(field).map((key) => [key, operatorNames[key]]),
    operator,
  );
  const attributes = { id, name, "aria-label": name };
  const what =
    field.type === "boolean"
      ? select(
          attributes,
          [
            ["", "anything"],
            ["true", "true"],
            ["false", "false"],
          ],
          value,
        )
      : input({ ...attributes, value, list: field.values && `${id}-values` });
  const hint = () =>
    what.setAttribute("placeholder", how.value === "in" ? "a, b, c" : field.type === "time" ? "2026-12-25" : "");
  how.addEventListener("change", hint);
  hint();
  return {
    element: h(
      "div",
      { class: "condition" },
      how,
      what,
      field.values &&
        h(
          "datalist",
          { id: `${id}-values` },
          field.values.map((value) => h("option", { value })),
        ),
    ),
    read: () =>
      (how.value === "in" ? what.value.split(",").map((part) => part.trim()) : [what.value])
        .filter(Boolean)
        .map((part) => [`${name}.${how.value}`, part]),
  };
}
