// What the pages that search have in common.

import { get } from "../core/api.js";
import { count, percent } from "../core/format.js";

/** A page of results. A query that the server cannot use finds nothing, and `fault` says why. */
export const findPage = (path, query) =>
  get(path, query).catch((error) => {
    if (error.status !== 422) throw error;
    return { items: [], next: null, total: 0, progress: 1, fault: error.message };
  });

export const foundFacts = ({ total, progress }, noun) => [
  count(total, noun),
  progress < 1 && `only about ${percent(progress)} of the stream is indexed so far`,
];
