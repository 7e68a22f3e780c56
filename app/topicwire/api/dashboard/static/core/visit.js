// A visit lasts while one page is shown. What the page has started ends with it.

let visit = new AbortController();

export const visitSignal = () => visit.signal;

/** Ends the visit, and gives the signal of the next. */
export function beginVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}
