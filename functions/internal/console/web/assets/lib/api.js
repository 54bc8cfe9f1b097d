import { parse } from "./json.js";

let key = "";

/** Sets the key that requests carry. @param {string} value */
export function useKey(value) {
  key = value;
}

/** A refusal by the server or, with status 0, a failure to reach it. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export const hasStatus = (error, ...statuses) => error instanceof ApiError && statuses.includes(error.status);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Adds a query to a path, leaving out what is empty. @param {string} path @param {api.Query} query */
export function url(path, query = {}) {
  const pairs = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const text = String(new URLSearchParams(pairs.flatMap(([name, value]) => (value ? [[name, String(value)]] : []))));
  return text ? `${path}?${text}` : path;
}

/** @param {string} board @param {string} part */
export const boardRoute = (board, part) => `/v1/boards/${encodeURIComponent(board)}/${part}`;

/**
 * Sends a request, and throws an ApiError unless it succeeds.
 * @param {string} method
 * @param {string} address
 * @param {{body?: object, signal?: AbortSignal}} options
 */
export async function request(method, address, { body, signal } = {}) {
  const headers = new Headers();
  if (key) headers.set("Authorization", `Bearer ${key}`);
  if (body) headers.set("Content-Type", "application/json");
  let response;
  try {
    // no-cache asks again by ETag, so a moderator sees their own change at once.
    response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body), cache: "no-cache" });
  } catch {
    signal?.throwIfAborted();
    throw new ApiError(0, "The server cannot be reached. Check that it is running, and that you are online.");
  }
  if (response.ok) return response;
  // A proxy's error page has no problem details.
  const problem = /** @type {{detail?: string} | null} */ (await response.json().catch(() => null));
  throw new ApiError(response.status, problem?.detail ?? `The server answered with status ${response.status}.`);
}

/**
 * @template T
 * @param {string} path
 * @param {api.Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function get(path, query, signal) {
  return /** @type {T} */ (parse(await (await request("GET", url(path, query), { signal })).text()));
}

/**
 * @template T
 * @param {string} address
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function post(address, body, signal) {
  return /** @type {T} */ (parse(await (await request("POST", address, { body, signal })).text()));
}

/**
 * Yields the items of every page of a list.
 * @template Item
 * @param {string} path
 * @param {string} member The name of the list in a page.
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Item>}
 */
export async function* everyItem(path, member, signal) {
  let cursor = "";
  do {
    /** @type {api.Page<string, Item>} */
    const page = await get(path, { limit: 1000, cursor }, signal);
    yield* page[member];
    cursor = page.next ?? "";
  } while (cursor);
}
