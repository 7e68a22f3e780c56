// What this browser remembers, for all its tabs. Where it may store nothing, that lasts as long as the page.

export function preference(name) {
  const key = `topicwire.${name}`;
  const stored = () => attempt(() => localStorage.getItem(key));
  const listeners = [];
  let value = stored();

  function follow() {
    if (stored() === value) return;
    value = stored();
    for (const listener of listeners) listener();
  }
  addEventListener("storage", (event) => [key, null].includes(event.key) && follow());
  // A page that the browser kept for its Back button heard nothing meanwhile.
  addEventListener("pageshow", (event) => event.persisted && follow());

  return {
    get: () => value,
    set(next) {
      value = next;
      attempt(() => (next === null ? localStorage.removeItem(key) : localStorage.setItem(key, next)));
    },
    onChangeElsewhere: (listener) => listeners.push(listener),
  };
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
