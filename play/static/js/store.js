// The games that are kept in the browser, one under each key.
//
// A stored game is a record (docs/formats.md) with these fields added:
//   players, puzzle   each seat's id; and a puzzle's grade, counted from 1
//   undone            the moves that Redo would make
//   over, ending      whether the game has ended, and how: {winner} or {cards_left}
//   revision, time    a random id and the time, both renewed whenever the moves change
//   deleted           the time of its deletion, if it is under "deleted/"
// The functions that list games add `id`, which is the end of the key.

import { browserStorage, tabStorage } from "./storage.js";

const GAMES = "game/";
const DELETED = "deleted/";
const LAST_SHOWN = "tab/"; // followed by a kind of game, or by ANY_KIND; holds a game's id
const ANY_KIND = "any";
const MOST_DELETED_KEPT = 20;

/** The saved games, the last played first. */
export function savedGames() {
  return gamesUnder(GAMES).sort((one, other) => other.time - one.time);
}

/** The games that can still be restored, the last deleted first. */
export function deletedGames() {
  return gamesUnder(DELETED).sort((one, other) => other.deleted - one.deleted);
}

/**
 * The game that this tab last showed, or else that any tab did, or else the newest.
 *
 * @param {string} [kind] - "pencil" or "solitaire", to look only at games of that kind.
 * @returns {object|undefined} Undefined if there is no such game.
 */
export function lastGame(kind) {
  let games = savedGames();
  if (kind) {
    games = games.filter((saved) => saved.game === kind);
  }

  for (const storage of [tabStorage, browserStorage]) {
    const id = storage.read(LAST_SHOWN + (kind ?? ANY_KIND));
    const shown = games.find((saved) => saved.id === id);
    if (shown) {
      return shown;
    }
  }
  return games[0];
}

/** Remove a game for good. This is for one that holds nothing worth keeping. */
export function forgetGame(id) {
  browserStorage.remove(GAMES + id);
}

/** Move a game to the recently deleted, and drop the oldest of those if there are too many. */
export function deleteGame(id) {
  const game = browserStorage.read(GAMES + id);
  browserStorage.write(DELETED + id, { ...game, deleted: Date.now() });
  forgetGame(id);

  const surplus = deletedGames().slice(MOST_DELETED_KEPT);
  for (const old of surplus) {
    browserStorage.remove(DELETED + old.id);
  }
}

/** Move a deleted game back among the saved ones. */
export function restoreGame(id) {
  const game = browserStorage.read(DELETED + id);
  if (game) {
    // Another tab may have played on in the game since, and so saved it again.
    const isIdInUse = Boolean(browserStorage.read(GAMES + id));
    const freeId = isIdInUse ? newId() : id;
    browserStorage.write(GAMES + freeId, { ...game, deleted: undefined });
  }
  browserStorage.remove(DELETED + id);
}

/**
 * Where one game is kept.
 *
 * If another tab has played on in the game, this slot moves to a new id, so neither line is lost.
 */
export class Slot {
  /**
   * With no argument, make a slot for a new game.
   *
   * @param {object} [place]
   * @param {string} [place.id]
   * @param {string} [place.revision] - That of the stored game, when this tab last saw it.
   * @param {boolean} [place.sealed] - A sealed slot is never written again. It holds a finished
   *   game, or one from which another line is being tried.
   */
  constructor({ id = newId(), revision, sealed = false } = {}) {
    this.id = id;
    this.revision = revision;
    this.sealed = sealed;
  }

  /** Whether the stored game has been changed through another slot, as by another tab. */
  get changedElsewhere() {
    const stored = browserStorage.read(GAMES + this.id);
    return Boolean(stored) && stored.revision !== this.revision;
  }

  /** Store a game, unless the slot is sealed, and note that it is the last one shown. */
  save(game) {
    if (this.sealed) {
      return;
    }

    // Merely to open a game keeps its time, its revision and its ending.
    let kept = browserStorage.read(GAMES + this.id);
    if (!kept || !haveSameMoves(kept, game)) {
      if (this.changedElsewhere) {
        this.id = newId();
      }
      kept = { revision: newId(), time: Date.now() };
    }
    this.revision = kept.revision;
    browserStorage.write(GAMES + this.id, { ...kept, ...game });

    for (const storage of [tabStorage, browserStorage]) {
      storage.write(LAST_SHOWN + game.game, this.id);
      storage.write(LAST_SHOWN + ANY_KIND, this.id);
    }
  }
}

/** The games whose keys begin with `prefix`, leaving out any that are damaged. */
function gamesUnder(prefix) {
  const keys = browserStorage.keys().filter((key) => key.startsWith(prefix));
  const games = keys.map((key) => ({ ...browserStorage.read(key), id: key.slice(prefix.length) }));
  return games.filter(isWhole);
}

function isWhole(game) {
  return Array.isArray(game.moves) && Array.isArray(game.players) && Boolean(game.rules);
}

function haveSameMoves(one, other) {
  return JSON.stringify([one.moves, one.undone]) === JSON.stringify([other.moves, other.undone]);
}

function newId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}
