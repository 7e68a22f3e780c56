// The server's messages in the words of these pages, which show no ids, and call documents articles.

const UNKNOWN_KEY = "The server does not know this key. It may have been revoked.";
const BY_CODE = {
  stream_not_allowed: "Your key does not open this stream.",
  read_only_key: "Your key may only read.",
  setting_is_fixed: "cannot change now that the stream has articles",
  overloaded: "The server is busy. Try again in a moment.",
  store_unavailable: "The server cannot reach its data just now. Try again in a moment.",
};

/** What went wrong, from a problem document. The name of the field at fault is left for its form to give. */
export function causeOf({ code, field, detail }) {
  if (code === "not_found") return missing(/has no (\w+)/.exec(detail)?.[1]);
  if (code === "unauthorized") return detail.includes("key has expired") ? "This key has expired." : UNKNOWN_KEY;
  const cause = field ? detail.replace(`${field}: `, "") : detail;
  if (["invalid_query", "query_too_slow"].includes(code)) return `The search ${cause}`;
  return BY_CODE[code] ?? (code === "analysis_too_large" ? ofAnalysis(cause) : cause);
}

/** An analysis's warning or error. */
export const ofAnalysis = (text) => text.replace(/\bdocument(s?)\b/g, "article$1").replace(/\btopic(s?)\b/g, "theme$1");

const missing = (noun = "stream") =>
  `There is no such ${noun === "document" ? "article" : noun}. It may have been deleted.`;
