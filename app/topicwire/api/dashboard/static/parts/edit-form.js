// A form for something that is stored, and that others may change too. It loses neither their changes nor the reader's.

import { recall, setAddress } from "../core/routes.js";
import { confirm, fieldError, form } from "./forms.js";

const CLASH = "someone else has changed this since you opened it. Save again to put yours in its place";

let isReturning = false;

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const isMap = (value) => value?.constructor === Object;

/**
 * `read(form)` gives the fields as the API takes them, and `latest()` gives them as they are stored now.
 * `save(changes, saved)` gets only those that the reader has changed, and calls `saved()` once they are stored.
 */
export function editForm({ stored, read, latest, save }, ...content) {
  const element = form(submitted, content);
  // What the reader knows to be stored, and what the controls held then. A control may spell a value otherwise.
  let [known, shown] = [{ ...stored }, read(element)];
  const edits = () => Object.entries(read(element)).filter(([name, value]) => !isSame(value, shown[name]));

  async function submitted() {
    const [typed, edited] = [read(element), edits()];
    const now = (await latest()) ?? known;
    const changes = Object.fromEntries(
      edited.map(([name, value]) => [name, isMap(value) ? mergedPairs(shown[name], value, now[name]) : value]),
    );
    const [clash] = edited.find(([name, value]) => !isMap(value) && hasClash(known[name], value, now[name])) ?? [];
    if (clash) {
      known[clash] = now[clash];
      throw fieldError(clash, CLASH);
    }
    await save(changes, () => {
      [known, shown] = [{ ...known, ...changes }, typed];
      markUnsaved();
    });
  }

  function markUnsaved() {
    try {
      element.toggleAttribute("data-unsaved", edits().length > 0);
    } catch {
      element.toggleAttribute("data-unsaved", true); // Half typed.
    }
  }
  for (const type of ["input", "change"]) element.addEventListener(type, markUnsaved);
  return element;
}

const hasClash = (before, mine, theirs) => !isSame(theirs, before) && !isSame(theirs, mine);

/** Theirs, with the pairs that the reader has added, changed or removed. */
function mergedPairs(before, mine, theirs = {}) {
  const kept = Object.entries(theirs).filter(([key]) => Object.hasOwn(mine, key) || !Object.hasOwn(before, key));
  return Object.fromEntries([...kept, ...Object.entries(mine).filter(([key, value]) => before[key] !== value)]);
}

const unsavedForm = () => document.querySelector("form[data-unsaved]");

/** For a change of address. If a form is unsaved, it undoes the change, asks whether to leave, and gives true. */
export function holdsPage(left) {
  if (isReturning) {
    isReturning = false;
    return true;
  }
  const held = unsavedForm();
  if (!held) return false;
  const wentForward = recall("from") === left;
  if (wentForward) {
    isReturning = true;
    history.back();
  } else setAddress(left);
  confirm("Leave without saving?", "Your changes on this page will be lost.", "Leave", async () => {
    held.removeAttribute("data-unsaved");
    history.go(wentForward ? 1 : -1);
  });
  return true;
}

addEventListener("beforeunload", (event) => unsavedForm() && event.preventDefault());
