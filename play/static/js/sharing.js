// A record as a link or a file.
// A link carries the record after the #, which browsers do not send to servers.

import { find, html } from "./dom.js";

const LINK_MARKER = "#game=";
const MOST_FILE_BYTES = 128 * 1024; // the server takes no longer a request

/** Whether the page's address carries a game. */
export function hasLink() {
  return location.hash.startsWith(LINK_MARKER);
}

/** The JSON that a link carries, whichever server it names. It is not yet known to be a record. */
export function readLink(link) {
  const [, code] = link.trim().split(LINK_MARKER);
  if (code === undefined) {
    throw new Error(`That is not a link to a game, which has “${LINK_MARKER}” in it.`);
  }
  try {
    return JSON.parse(fromBase64Url(code));
  } catch {
    throw new Error("That link is damaged: perhaps only part of it was copied.");
  }
}

/** Take the link out of the address. */
export function clearLink() {
  history.replaceState(null, "", location.pathname);
}

/** Show a link to a record in a dialog, and copy it if the browser allows. */
export async function shareLink(record) {
  const field = find("#link input");
  const label = find("#link span");
  const code = toBase64Url(JSON.stringify(record));
  field.value = location.origin + location.pathname + LINK_MARKER + code;
  label.textContent = "Copy this link. It opens the game as it stands now.";
  find("#link").showModal();
  field.select();

  try {
    await navigator.clipboard.writeText(field.value);
    label.textContent = "Copied. It opens the game as it stands now.";
  } catch {
    // The browser has no clipboard for this page, or refuses it. The link is left selected.
  }
}

/** Have the browser save a record as a JSON file. */
export function downloadFile(record) {
  const text = `${JSON.stringify(record)}\n`;
  const link = html("a", {
    href: `data:application/json,${encodeURIComponent(text)}`,
    download: `black-hole-${record.game}.json`,
  });
  link.click();
}

/** The JSON in a file that the player has chosen. It is not yet known to be a record. */
export async function readFile(file) {
  if (file.size > MOST_FILE_BYTES) {
    throw new Error(`${file.name} is too large to be a saved game.`);
  }
  let contents;
  try {
    contents = JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a saved game: it does not hold JSON.`);
  }
  // Up to release 0.2.0, an exploit's file listed its mistake but had no moment.
  const isExploit = contents?.safe_depth !== undefined;
  return isExploit ? { moment: contents.mistakes?.[0], ...contents } : contents;
}

/** Encode text as UTF-8 in the URL-safe form of Base64, without padding. */
function toBase64Url(text) {
  const bytes = new TextEncoder().encode(text);
  const base64 = btoa(String.fromCharCode(...bytes)); // btoa takes a character for each byte
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64Url(code) {
  const base64 = code.replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new TextDecoder().decode(bytes);
}
