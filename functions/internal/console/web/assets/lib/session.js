import { get, hasStatus, useKey } from "./api.js";

const item = "scorerank.key";

/** @typedef {"admin" | "read" | "publish" | "none"} Role */

export const storedKey = () => sessionStorage.getItem(item) ?? localStorage.getItem(item) ?? "";

/** @param {string} key @param {boolean} remember Whether the key outlives the tab. */
export function storeKey(key, remember) {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem(item, key);
}

export function forgetKey() {
  sessionStorage.removeItem(item);
  localStorage.removeItem(item);
}

/**
 * Starts using a key, and finds out what it may do. A server without keys lets
 * the empty key do everything.
 * @param {string} key
 * @returns {Promise<Role>}
 */
export async function tryKey(key) {
  useKey(key);
  /** @type {[Role, string][]} */
  const probes = [
    ["admin", "/v1/actions"],
    ["read", "/v1/boards"],
  ];
  for (const [role, path] of probes) {
    try {
      await get(path, { limit: 1 });
      return role;
    } catch (error) {
      if (hasStatus(error, 401)) return "none";
      if (!hasStatus(error, 403) || !key) throw error;
    }
  }
  return "publish";
}
