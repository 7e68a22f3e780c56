// When things run.

const LEAST_REST_MILLISECONDS = 1000;
const MOST_REST_MILLISECONDS = 15_000;
const REST_PER_WORK = 8;
/** How often a page looks for what others do that raises no event. */
export const QUIET_CHANGE_MILLISECONDS = 4000;

/** Resolves after the time, or sooner when the tab is shown or hidden. */
export function pause(milliseconds) {
  const over = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    document.addEventListener("visibilitychange", resolve, { signal: over.signal });
  }).then(() => over.abort());
}

/**
 * A trigger for `work` that runs it once at a time, and once more for all the calls made meanwhile.
 * It rests longer after slow work, so that a busy stream's readers do not slow its writers.
 */
export function paced(work, signal) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    while (isDue && !signal.aborted) {
      isDue = false;
      const began = performance.now();
      await work().catch((error) => (isDue ||= isWorthRetrying(error)));
      const rest = REST_PER_WORK * (performance.now() - began);
      await pause(Math.min(Math.max(rest, LEAST_REST_MILLISECONDS), MOST_REST_MILLISECONDS));
    }
    isRunning = false;
  };
}

/** Runs `work` every so often while the tab is shown. */
export async function repeat(work, milliseconds, signal) {
  for (await pause(milliseconds); !signal.aborted; await pause(milliseconds)) {
    if (!document.hidden) await work().catch(isWorthRetrying);
  }
}

// An update that the server fails leaves the page as it was; the masthead tells of an outage.
function isWorthRetrying(error) {
  if (error.status === undefined) reportError(error);
  return Boolean(error.isPassing);
}
