import { post, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { confirm, form } from "./forms.js";
import { toast } from "./page.js";

/** @param {string} id */
export const letterRoute = (id) => `/v1/dead-letters/${encodeURIComponent(id)}`;

/** Returns the buttons that retry and discard a letter. @param {api.Letter} letter @param {() => void} onGone */
export function letterButtons({ id }, onGone) {
  async function retry() {
    /** @type {api.Result} */
    const { outcome, reason } = await post(`${letterRoute(id)}/retry`);
    if (outcome === "rejected") throw new Error(`Still rejected: ${reason}`);
    toast(`Retried. Outcome: ${words(outcome)}.`);
    onGone();
  }
  const discard = () =>
    confirm(
      {
        title: "Discard this message?",
        verb: "Discard",
        danger: true,
        body: h("p", {}, "It is deleted without being applied. This cannot be undone."),
      },
      async () => {
        await request("DELETE", letterRoute(id));
        toast("The message is discarded.");
        onGone();
      },
    );
  return form(
    "actions end",
    retry,
    h("button", { type: "submit", class: "small" }, "Retry"),
    h("button", { type: "button", class: "small danger", onclick: discard }, "Discard"),
  );
}
