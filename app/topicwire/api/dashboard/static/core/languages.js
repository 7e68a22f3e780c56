// The languages of a topic, and its headline in the reader's.

const NAMES = new Intl.DisplayNames(["en"], { type: "language" });
// The server knows Norwegian as Bokmål.
const READERS = navigator.languages.map((tag) => tag.split("-")[0].replace(/^n[on]$/, "nb"));

export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) ? NAMES.of(code) : code);

/** In the first of the browser's languages that the topic has. */
export const headlineOf = (topic) => READERS.map((code) => topic.headlines?.[code]?.text).find(Boolean) ?? topic.headline;
