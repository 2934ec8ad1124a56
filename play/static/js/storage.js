// JSON values in the browser's storage, and the player's settings among them.
// A browser may refuse to store anything. Values then stay in memory, so that play can go on.

import { notify } from "./notices.js";

const PREFIX = "blackhole-rl/"; // of every key in the browser. Callers leave it out.

let hasWarned = false;

/** One of the browser's two stores. */
class StorageArea {
  #name;
  #refused = new Map(); // the values that the browser would not keep, by key

  /** Takes the store's name, since merely to look the store up may throw. */
  constructor(name) {
    this.#name = name;
  }

  /** Whether all that has been written is in the browser, and will outlast the page. */
  get isKeeping() {
    return this.#refused.size === 0;
  }

  /** The value under a key, or null if it is missing or damaged. */
  read(key) {
    if (this.#refused.has(key)) {
      return this.#refused.get(key);
    }
    try {
      return JSON.parse(window[this.#name].getItem(PREFIX + key));
    } catch {
      return null;
    }
  }

  write(key, value) {
    try {
      window[this.#name].setItem(PREFIX + key, JSON.stringify(value));
      this.#refused.delete(key);
    } catch {
      this.#refused.set(key, value);
      warnOnce();
    }
  }

  /** Write a value in place of another key's. If the browser refuses, it keeps the old one. */
  replace(oldKey, key, value) {
    this.write(key, value);
    if (this.#refused.has(key)) {
      this.#refused.delete(oldKey);
    } else {
      this.remove(oldKey);
    }
  }

  remove(key) {
    this.#refused.delete(key);
    if (this.#keysInBrowser().includes(key)) {
      window[this.#name].removeItem(PREFIX + key);
    }
  }

  /** Each key that has a value, in the browser or in memory. */
  keys() {
    const keys = new Set([...this.#keysInBrowser(), ...this.#refused.keys()]);
    return [...keys];
  }

  #keysInBrowser() {
    try {
      const ownKeys = Object.keys(window[this.#name]).filter((key) => key.startsWith(PREFIX));
      return ownKeys.map((key) => key.slice(PREFIX.length));
    } catch {
      return [];
    }
  }
}

function warnOnce() {
  if (!hasWarned) {
    notify("This browser will not keep games. Use “Save a file” before you leave.");
    hasWarned = true;
  }
}

/** What lasts, and is shared by all tabs. */
export const browserStorage = new StorageArea("localStorage");

/** What only this tab sees. */
export const tabStorage = new StorageArea("sessionStorage");

/** The value of one of the player's settings, or null if it was never set. */
export function readSetting(name) {
  return browserStorage.read(name);
}

/** Keep one of the player's settings for later visits. */
export function saveSetting(name, value) {
  browserStorage.write(name, value);
}
