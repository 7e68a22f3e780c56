// The address says all that a page shows: #/stream/section/id?options. So links can be shared, and Back works.

export const STREAM_NAME = "[a-z0-9][a-z0-9_\\-]{0,63}";
const PATH = new RegExp(`^/(${STREAM_NAME})(?:/(\\w+)(?:/([\\w-]+))?)?/?$`);

/** `stream` is "" if the address has no path, and null if it has a malformed one. */
export function currentRoute() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [, stream, section, id] = PATH.exec(path) ?? [null, path.length > 1 ? null : ""];
  const options = Object.fromEntries(new URLSearchParams(query.join("?")));
  // A search or an order is one of topics.
  const usual = ["q", "sort", "show"].some((name) => name in options) ? "topics" : "front";
  return { stream, section: section ?? usual, id, options };
}

export function queryOf(options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value != null && value !== ""));
  return query.size ? `?${query}` : "";
}

export const link = (stream, path, options) => `#/${stream}${path ? `/${path}` : ""}${queryOf(options)}`;
export const pagePath = () => location.hash.split("?")[0];
/** This page's address, with some options changed. */
export const here = (changes) => pagePath() + queryOf({ ...currentRoute().options, ...changes });
export const go = (address) => location.assign(address);

/** Whether two addresses differ at most in `read`, which names the article that is open over the page. */
export function isSamePage(...addresses) {
  const [one, other] = addresses.map((address) => {
    const [path, ...query] = address.split("?");
    return path + queryOf({ ...Object.fromEntries(new URLSearchParams(query.join("?"))), read: null });
  });
  return one === other;
}

let lastAddress = location.hash;

/** Changes the address and leaves the page as it is. With `replace`, Back skips the address that it had. */
export function setAddress(address, { replace = false } = {}) {
  if (replace) history.replaceState({ from: recall("from") }, "", address);
  else history.pushState({ from: location.hash }, "", address);
  lastAddress = location.hash;
}

/** Goes there in place of this page. */
export function redirect(address) {
  setAddress(address, { replace: true });
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Puts options in the address, for a page that shows them itself. */
export function setOptions(changes, how) {
  const address = here(changes);
  if (address !== location.hash) setAddress(address, how);
}

/** Notes on this entry of the history, for when the reader comes back to it. */
export const remember = (notes) => history.replaceState({ ...history.state, ...notes }, "");
export const recall = (name) => history.state?.[name];

export const restoreScroll = () => scrollTo(0, recall("scroll") ?? 0);

// Each entry notes the address of the one before it, so that a page's own link back can be a step back.
const noteOrigin = (from) => recall("from") === undefined && remember({ from });
noteOrigin("");
// Not on `hashchange`: that comes later, when another entry may be the current one.
addEventListener("popstate", () => {
  noteOrigin(lastAddress === location.hash ? "" : lastAddress);
  lastAddress = location.hash;
});

history.scrollRestoration = "manual";
const rememberScroll = () => remember({ scroll: scrollY });
addEventListener("click", rememberScroll, { capture: true });
addEventListener("pagehide", rememberScroll);
