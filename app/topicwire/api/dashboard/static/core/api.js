// Calls the server. Paths are relative, so the dashboard also works under a proxy's prefix.

import { preference } from "./preferences.js";
import { queryOf } from "./routes.js";
import { causeOf } from "./wording.js";

const TIMEOUT_MILLISECONDS = 60_000;
const storedKey = preference("key");
let whenUnauthorized = () => {};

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

export const get = (path, query) => json(path + queryOf(query));
export const send = (method, path, body) => json(path, { method, body: JSON.stringify(body) });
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
    if (error.status === 401 && key === storedKey.get()) whenUnauthorized();
    throw error;
  }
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
