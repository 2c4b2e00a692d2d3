// Talks to the HTTP API, which only the arbiter's listener has.

/**
 * @typedef {object} Outcome
 * @property {string[]} messages
 * @property {string[]} warnings
 * @property {string[]} notes
 */

/** @typedef {{ url: string, qr_code: string, fingerprint: string | null }} Link */
/** @typedef {Record<string, string | number>} Query */

/** The daemon's sentences name the options and subcommands of the command line. The page has its own names. */
const PAGE_WORDS = /** @type {[RegExp, string][]} */ ([
  [/; if (\w+) completed it, give the penalty with illegal-move/, ". If $1 completed it, give the penalty"],
  [/; give their answer with pick-line/, ""],
  [/--first-team white or --first-team black|--first-team/g, "“First team's colour”"],
  [/--time-control/g, "“Time control”"],
  [/--players/g, "“File of players”"],
  [/--(round|section|boards|event)\b/g, "the field for the $1"],
  [/--serial/g, "its serial number"],
  [/, or let that event go on with --keep (".*")/, ", or name $1 as an event that goes on"],
  [/`boardkeeper results( --all)?`/g, "Results"],
  [/`boardkeeper status`/g, "the hall"],
  [/`boardkeeper new-event[^`]*`/g, "“Begin a new event” under Set up"],
  [/give `boardkeeper calibrate` the board's number/, "let it learn them"],
  [/with new-game/g, "with “New game”"],
  [/with set-time/g, "with “Set a clock”"],
]);

/** @param {string} text */
export const inPageWords = (text) => PAGE_WORDS.reduce((words, [theirs, ours]) => words.replace(theirs, ours), text);

/** The daemon has refused, or could not be reached. `name` is the API's name for the error. */
export class Failure extends Error {
  /** @param {string} name @param {string} reason */
  constructor(name, reason) {
    super(inPageWords(reason));
    this.name = name;
  }
}

/** @param {string} path @param {Query} [query] */
function addressOf(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, `${value}`])).toString();
  return `/api/v1${path}${search ? `?${search}` : ""}`;
}

/** @param {string} address @param {RequestInit} [options] */
async function request(address, options) {
  const reply = await fetch(address, options).catch(() => {
    throw new Failure("NoConnection", options ? "there is no connection; see whether that was done before you repeat it" : "there is no connection");
  });
  if (reply.status === 401) location.reload();
  if (reply.ok) return reply;
  const { error, reason } = await reply.json().catch(() => ({ error: "Failed", reason: `the daemon has answered ${reply.status}` }));
  throw new Failure(error, reason);
}

/**
 * @template T
 * @param {string} path
 * @param {Query} [query]
 * @returns {Promise<T>}
 */
export const get = async (path, query) => (await request(addressOf(path, query))).json();

/** @param {string} path */
export const getText = async (path) => (await request(addressOf(path))).text();

/**
 * @template [T=Outcome]
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function post(path, body = {}) {
  const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await request(addressOf(path), options)).json();
}

/** Shows the page for those who are not signed in, if that is why a feed has ended. */
export function checkSignIn() {
  get("/me").catch(() => {});
}

/**
 * Fetches a file and has the browser save it. Unlike a link, this can show why there is no such file.
 * @param {string} path
 * @param {Query} [query]
 * @returns {Promise<Outcome>}
 */
export async function download(path, query) {
  const reply = await request(addressOf(path, query));
  const name = reply.headers.get("content-disposition")?.match(/"(.*)"/)?.[1] ?? "";
  save(name, await reply.blob());
  const bytes = Uint8Array.from(atob(reply.headers.get("boardkeeper-warnings") ?? ""), (letter) => letter.charCodeAt(0));
  return { messages: [`Saved ${name}.`], warnings: new TextDecoder().decode(bytes).split("\n").filter(Boolean), notes: [] };
}

/** @param {string} name @param {Blob} contents */
export function save(name, contents) {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
