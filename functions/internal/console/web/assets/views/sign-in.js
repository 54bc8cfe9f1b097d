import { h } from "../lib/dom.js";
import { roleOf, storedKey, storeKey } from "../lib/session.js";
import { check, field, input } from "../parts/controls.js";
import { Faults, form } from "../parts/forms.js";
import { heading } from "../parts/page.js";

/** Asks for a key, in place of whichever view the address names. @param {() => void} onSignedIn */
export function signInView(onSignedIn) {
  const key = input({ id: "key", type: "password", required: true, autocomplete: "current-password" });
  const remember = input({ type: "checkbox", name: "remember" });

  async function submit() {
    const typed = key.value.trim();
    const role = await roleOf(typed);
    key.select();
    if (role === "none") throw new Faults([[key, "The server does not know that key. Check it and try again."]]);
    if (role === "publish") throw new Faults([[key, "That key can only send events. Use an admin key or a read key."]]);
    storeKey(typed, remember.checked);
    onSignedIn();
  }

  return h(
    "div",
    { class: "card sign-in" },
    heading("Sign in", { about: storedKey() ? "The server no longer accepts your key." : "This server needs a key." }),
    form(
      "stack",
      submit,
      field("Key", key, "An admin key opens everything. A read key opens boards, players and search."),
      check("Remember it on this device", remember),
      h("button", { class: "primary" }, "Sign in"),
    ),
  );
}
