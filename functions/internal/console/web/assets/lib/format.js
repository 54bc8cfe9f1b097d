import { digits } from "./json.js";

/**
 * Writes a number with every digit, in groups of three, padded to some decimals.
 * @param {api.Exact} number
 */
export function exact(number, decimals = 0) {
  const [whole, fraction = ""] = digits(number).split(".");
  const padded = fraction.padEnd(decimals, "0");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (padded && "." + padded);
}

/** Returns the most decimals that any of the scores has. @param {{score: api.Exact}[]} scored */
export const decimalsOf = (scored) =>
  Math.max(0, ...scored.map(({ score }) => digits(score).split(".")[1]?.length ?? 0));

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Writes an RFC 3339 time in the reader's zone. @param {string} time */
export const localTime = (time) => dateAndTime.format(new Date(time));

/** Writes an outcome or an operator, such as not_better, as words. @param {string} name */
export const words = (name) => name.replaceAll("_", " ");

/** @param {string} id */
export const periodName = (id) => (id === "all" ? "All time" : id);

/** Writes a segment, such as country:USA, for reading. @param {string} segment */
export const segmentName = (segment) => segment.replace(":", ": ");
