// Controls, forms and dialogs.

import { fill, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { toast } from "./states.js";

const TYPING_MILLISECONDS = 250;

export const button = (text, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, text);
export const submit = (text, attributes) => h("button.primary", { type: "submit", ...attributes }, text);

/** A button whose action calls the server, and may fail. It runs once at a time, so a double click sends once. */
export function actionButton(text, action, attributes) {
  async function run({ currentTarget: pressed }) {
    if (pressed.ariaDisabled) return;
    pressed.ariaDisabled = "true"; // With `disabled`, it would lose the focus.
    await action().catch((error) => toast(sentence(error.message)));
    pressed.ariaDisabled = null;
  }
  return button(text, run, attributes);
}

export const checkbox = (name, attributes) =>
  h("label.checkbox", h("input", { type: "checkbox", ...attributes }), name);

export const field = (name, control, hint) =>
  h("div.field", h("label", h("span", name), control), hint && h("p.hint", hint));

/** `choices` maps values to their names. */
export function select(choices, value, attributes) {
  const option = ([key, name]) => h("option", { value: key, selected: key === value }, name);
  return h("select", attributes, Object.entries(choices).map(option));
}

export function segments(name, choices, value, onChoice) {
  const segment = ([key, text]) =>
    h("label", h("input", { type: "radio", name, checked: key === value, onchange: () => onChoice(key) }), text);
  return h("div.segments", { role: "radiogroup", "aria-label": name }, Object.entries(choices).map(segment));
}

/** Calls `onWords` when typing pauses. */
export function searchField(name, value, onWords, maxlength = 200) {
  let timer;
  const input = h("input", { type: "search", "aria-label": name, placeholder: name, maxlength, value });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && onWords(input.value.trim()), TYPING_MILLISECONDS);
  });
  return input;
}

/** Runs `action` with the fields' values, once at a time. A failure shows at the `field` it names, or beneath all. */
export function form(action, ...content) {
  const fault = h("p.fault", { role: "alert" });
  const element = h("form", content, fault);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    fill(fault);
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    try {
      await action(Object.fromEntries(new FormData(element)), element);
    } catch (error) {
      showFault(element, fault, error);
    } finally {
      element.ariaBusy = "false";
    }
  });
  return element;
}

/** A failure that a form shows at the control of this name. */
export const fieldError = (field, message) => Object.assign(new Error(message), { field });

function showFault(element, fault, { field, message }) {
  const control = [...element.elements].find(({ name }) => name && name === field?.split(".")[0]);
  const label = control?.labels?.[0]?.querySelector("span");
  // A field in a row of controls has no room beneath it.
  const place = control?.closest(".field:not(.inline > *)") ?? element;
  place.append(fill(fault, sentence(label ? `${label.textContent}: ${message}` : message)));
  control?.setAttribute("aria-invalid", "true");
  control?.focus();
  fault.scrollIntoView({ block: "nearest" });
}

export function openDialog(title, ...content) {
  const close = button("×", () => dialog.close(), { class: "icon", "aria-label": "Close" });
  const dialog = h("dialog", { "aria-label": title, closedby: "any" }, h("h2", title), content, close);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A dialog with some fields. `action` gets their values, and the dialog closes when that has succeeded. */
export function ask(question, explanation, fields, verb, action) {
  const keep = button("Cancel", () => dialog.close());
  const agree = (values) => action(values).then(() => dialog.close());
  const content = form(agree, fields, h("div.inline.end", keep, submit(verb)));
  const dialog = openDialog(question, h("p.lede", explanation), content);
}

export const confirm = (question, explanation, verb, action) => ask(question, explanation, null, verb, action);
