// The languages of a topic, and its headline in the reader's.

const NAMES = new Intl.DisplayNames(["en"], { type: "language" });
// The server knows Norwegian as Bokmål.
const READERS = navigator.languages.map((tag) => tag.split("-")[0].replace(/^n[on]$/, "nb"));

export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) ? NAMES.of(code) : code);

/** In the first of the browser's languages that the topic has. */
export const headlineOf = (topic) => READERS.map((code) => topic.headlines?.[code]?.text).find(Boolean) ?? topic.headline;

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** The code of each language that has one of two letters, by its name. */
export function languageCodes() {
  const codes = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  const known = codes.filter((code) => NAMES.of(code) !== code && Intl.getCanonicalLocales(code)[0] === code);
  return new Map(known.map((code) => [NAMES.of(code), code]));
}
