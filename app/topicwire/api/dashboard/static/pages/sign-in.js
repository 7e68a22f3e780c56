// Asks for a key, on a server that has keys.

import { useKey } from "../core/api.js";
import { h } from "../core/dom.js";
import { setTitle } from "../core/title.js";
import { field, form, submit } from "../parts/forms.js";

export function signIn(onSignedIn, cause) {
  async function tryKey(values) {
    await useKey(values.key.trim());
    onSignedIn();
  }
  // A header can carry nothing else.
  const ascii = { pattern: "[ -~]+", title: "A key has no accents or other special letters." };
  const key = h("input", { name: "key", type: "password", required: true, autocomplete: "current-password", ...ascii });
  setTitle("Sign in");
  return h(
    "div.panel.sign-in",
    h("h1", "Sign in"),
    h("p.lede", "This server needs a key. A read key lets you look; a write key also lets you make changes."),
    cause && h("p.note", `You were signed out. ${cause}`),
    form(tryKey, field("API key", key, "This browser keeps it until you sign out."), submit("Sign in")),
  );
}
