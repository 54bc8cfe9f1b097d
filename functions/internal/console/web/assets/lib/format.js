import { digits } from "./json.js";
import { spelled } from "./names.js";

/**
 * Writes a number with every digit, in groups of three, padded to some decimals.
 * @param {api.Exact} number
 */
export function exact(number, decimals = 0) {
  const [whole, fraction = ""] = digits(number).split(".");
  const padded = fraction.padEnd(decimals, "0");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (padded && "." + padded);
}

/** Writes a score as its board does. Every view uses this. @param {api.Exact} score @param {api.Format} format */
export const scoreText = (score, format) => exact(score, format.decimals);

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
export const segmentName = (segment) => spelled(segment).replace(":", ": ");
