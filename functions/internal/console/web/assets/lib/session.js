// Keeping the key. Signing out reaches every tab, even one that is asleep or in the back/forward cache:
// it leaves a new mark for them all, and a tab's own key holds only under the mark that it was stored with.
import { hasStatus, request } from "./api.js";

const [keyItem, markItem] = ["scorerank.key", "scorerank.signed-out"];

/** @typedef {"admin" | "read" | "publish" | "none"} Role */

export function storedKey() {
  if (sessionStorage.getItem(markItem) !== localStorage.getItem(markItem)) sessionStorage.removeItem(keyItem);
  return sessionStorage.getItem(keyItem) ?? localStorage.getItem(keyItem) ?? "";
}

/** @param {string} key @param {boolean} remember Whether the key outlives the tab. */
export function storeKey(key, remember) {
  const mark = localStorage.getItem(markItem);
  if (mark) sessionStorage.setItem(markItem, mark);
  else sessionStorage.removeItem(markItem);
  (remember ? sessionStorage : localStorage).removeItem(keyItem);
  (remember ? localStorage : sessionStorage).setItem(keyItem, key);
}

export function signOutEverywhere() {
  sessionStorage.removeItem(keyItem);
  localStorage.removeItem(keyItem);
  localStorage.setItem(markItem, String(Date.now()));
}

/**
 * Finds out what a key may do. A server without keys lets the empty key do everything.
 * @param {string} key
 * @returns {Promise<Role>}
 */
export async function roleOf(key) {
  if (/[^ -~]/.test(key)) return "none"; // A header cannot carry it.
  /** @type {[Role, string][]} */
  const probes = [
    ["admin", "/v1/actions?limit=1"],
    ["read", "/v1/boards?limit=1"],
  ];
  for (const [role, address] of probes) {
    try {
      await request("GET", address, { key });
      return role;
    } catch (error) {
      if (hasStatus(error, 401)) return "none";
      if (!hasStatus(error, 403) || !key) throw error;
    }
  }
  return "publish";
}
