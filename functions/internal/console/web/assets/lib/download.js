import { openStream } from "./api.js";
import { h } from "./dom.js";

/** A plain link cannot carry the key, so the file is fetched first. @param {string} address @param {string} name */
export async function download(address, name) {
  const response = await openStream(address);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
