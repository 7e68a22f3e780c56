// Calls the server. Paths are relative, so the dashboard also works under a proxy's prefix.
// An answer that comes too late is dropped: its promise never settles. So no page need ask whether it is still shown.

import { h } from "./dom.js";
import { preference } from "./preferences.js";
import { pagePath, queryOf } from "./routes.js";
import { visitSignal } from "./visit.js";
import { causeOf } from "./wording.js";

const TIMEOUT_MILLISECONDS = 60_000;
const storedKey = preference("key");
let whenUnauthorized = () => {};
let whenLateFailure = () => {};

export class ApiError extends Error {
  constructor(status, message, field) {
    super(message);
    this.status = status;
    this.field = field;
    // Worth trying again as it is. Status 0 means that there was no answer.
    this.isPassing = status === 0 || status === 429 || status >= 500;
  }
}

export const hasKey = () => storedKey.get() !== null;
export const forgetKey = () => storedKey.set(null);
export const onKeyChangeElsewhere = storedKey.onChangeElsewhere;
export const onUnauthorized = (action) => (whenUnauthorized = action);
/** For a change that fails after its page was left. */
export const onLateFailure = (action) => (whenLateFailure = action);

/** Reads for the page that is shown, or for whatever ends with the signal. */
export function get(path, query, signal = visitSignal()) {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLISECONDS)]);
  return unless(() => signal.aborted, json(path + queryOf(query), { signal: limit }));
}

/** Makes a change, which goes on if the reader leaves. A `lasting` answer, such as a secret, is wanted on any page. */
export function send(method, path, body, { lasting = false } = {}) {
  const [key, page] = [storedKey.get(), pagePath()];
  const isLate = () => key !== storedKey.get() || (!lasting && page !== pagePath());
  const sent = json(path, { method, body: JSON.stringify(body) });
  sent.catch((error) => key === storedKey.get() && page !== pagePath() && whenLateFailure(error));
  return unless(isLate, sent);
}

const unless = (isLate, promise) => promise.finally(() => isLate() && new Promise(() => {}));

/** Whether the key `may_write`, and the `streams` that it opens. */
export const readAccess = () => get("dashboard/access");

/** Keeps the key if the server takes it. */
export async function useKey(key) {
  await answer("dashboard/access", key);
  storedKey.set(key);
}

export async function request(path, options) {
  const key = storedKey.get();
  try {
    return await answer(path, key, options);
  } catch (error) {
    if (error.status === 401 && key === storedKey.get()) whenUnauthorized(error);
    throw error;
  }
}

/** Downloads a file. A plain link could not send the key. */
export async function saveAs(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function json(path, options) {
  const response = await request(path, options);
  return response.status === 204 ? null : response.json().catch(unreachable);
}

async function answer(path, key, options) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const defaults = { headers, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) };
  const response = await fetch(path, { ...defaults, ...options }).catch(unreachable);
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ? causeOf(problem) : `The server answered with status ${response.status}.`;
  throw new ApiError(response.status, message, problem.field);
}

function unreachable() {
  throw new ApiError(0, "The server cannot be reached.");
}
