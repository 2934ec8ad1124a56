// Games kept in the browser: one key each, holding the record with its players and undone moves.

import { notify } from "./dom.js";

const PREFIX = "blackhole-rl/";
const GAMES = `${PREFIX}game/`;
const unstored = new Map(); // what the browser refused to keep, so that play can go on
let warned = false;

function read(key, area = "localStorage") {
  try {
    return unstored.get(key) ?? JSON.parse(window[area].getItem(key));
  } catch {
    return null;
  }
}

function write(key, value, area = "localStorage") {
  try {
    window[area].setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    if (!warned) notify("This browser will not keep games. Use “Save a file” before you leave.");
    warned = true;
  }
}

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const setting = (name) => read(PREFIX + name);
export const remember = (name, value) => write(PREFIX + name, value);

/** Newest first. */
export function savedGames() {
  return [...new Set([...storedKeys(), ...unstored.keys()])]
    .filter((key) => key.startsWith(GAMES))
    .map((key) => ({ ...read(key), id: key.slice(GAMES.length) }))
    .filter((saved) => Array.isArray(saved.moves) && Array.isArray(saved.players) && saved.rules)
    .sort((one, other) => other.time - one.time);
}

/** The game that this tab last showed, or else the newest; of one kind, if that is given. */
export function lastGame(kind) {
  const games = savedGames().filter((saved) => !kind || saved.game === kind);
  const own = read(`${PREFIX}tab/${kind ?? "any"}`, "sessionStorage");
  return games.find((saved) => saved.id === own) ?? games[0];
}

export function forget(id) {
  unstored.delete(GAMES + id);
  if (storedKeys().includes(GAMES + id)) localStorage.removeItem(GAMES + id);
}

/** Where one game is kept. If another tab has played on in it, this one moves to a copy, so neither is lost. */
export class Slot {
  constructor({ id = newId(), revision } = {}) {
    Object.assign(this, { id, revision });
  }

  get taken() {
    const stored = read(GAMES + this.id);
    return Boolean(stored) && stored.revision !== this.revision;
  }

  save(game) {
    const content = ({ moves, undone }) => JSON.stringify([moves, undone]);
    const stored = read(GAMES + this.id);
    if (stored && content(stored) === content(game)) this.revision = stored.revision;
    else {
      if (this.taken) this.id = newId();
      this.revision = newId();
    }
    write(GAMES + this.id, { ...game, revision: this.revision, time: Date.now() });
    for (const kind of [game.game, "any"]) write(`${PREFIX}tab/${kind}`, this.id, "sessionStorage");
  }
}
