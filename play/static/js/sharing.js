// A record as a link or a file. A link carries it after the #, which browsers do not send to servers.

import { find, html } from "./dom.js";

const MARKER = "#game=";
const MOST_BYTES = 2 ** 17;

export const hasLink = () => location.hash.startsWith(MARKER);

export function readLink() {
  try {
    const bytes = atob(location.hash.slice(MARKER.length).replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
  } catch {
    throw new Error("That link is damaged: perhaps only part of it was copied.");
  }
}

export const clearLink = () => history.replaceState(null, "", location.pathname);

export async function shareLink(record) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(JSON.stringify(record)));
  const code = btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const [field, label] = [find("#link input"), find("#link span")];
  field.value = location.origin + location.pathname + MARKER + code;
  label.textContent = "Copy this link. It opens the game as it stands now.";
  find("#link").showModal();
  field.select();
  // Browsers may refuse the clipboard; the link is then left selected.
  await navigator.clipboard?.writeText(field.value).then(
    () => (label.textContent = "Copied. It opens the game as it stands now."),
    () => {},
  );
}

export function download(record) {
  const href = `data:application/json,${encodeURIComponent(`${JSON.stringify(record)}\n`)}`;
  html("a", { href, download: `black-hole-${record.game}.json` }).click();
}

export async function readFile(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large to be a saved game.`);
  try {
    return JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a saved game: it does not hold JSON.`);
  }
}
