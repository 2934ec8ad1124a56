// The games that are kept in the browser, one under each key.
//
// One rule keeps every move safe, whatever other tabs do: the line of moves under a key never
// changes. A longer or another line goes under a new key. So an entry may be removed only once a
// longer line that begins with it is stored, or by the player, who is told that it is for good.
//
// A stored game is a record (docs/formats.md) with these fields added:
//   players, puzzle   each seat's id; and a puzzle's grade, counted from 1
//   undone            the moves that Redo would make. Its line is `moves` and then these
//   over, ending      whether the line is a whole game, and how it ended: {winner} or {cards_left}
//   time              when it was last played
//   shelved           true for a line that was taken back, or an earlier puzzle
//   deleted           the time of its deletion, if it is under "deleted/"
// The functions that list games add `id`, which is the end of the key.

import { browserStorage, tabStorage } from "./storage.js";

const GAMES = "game/";
const DELETED = "deleted/";
const LAST_SHOWN = "tab/"; // followed by a kind of game, or by ANY_KIND; holds a game's id
const ANY_KIND = "any";

/** The saved games, the last played first. */
export function savedGames() {
  return gamesUnder(GAMES).sort((one, other) => other.time - one.time);
}

/** The games that can be restored, the last deleted first. */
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

/** Move a game to the deleted ones. Returns its id there, or null if it is no longer stored. */
export function deleteGame(id) {
  return moveGame(id, GAMES, DELETED, { deleted: Date.now() });
}

/** Move a deleted game back. Returns its id, or null if it is no longer stored. */
export function restoreGame(id) {
  return moveGame(id, DELETED, GAMES, { deleted: undefined });
}

/** Remove a deleted game for good. Tell the player so first. */
export function eraseGame(id) {
  browserStorage.remove(DELETED + id);
}

function moveGame(id, from, to, changes) {
  const game = browserStorage.read(from + id);
  const isThere = browserStorage.read(to + id) !== null;
  if (game === null) {
    return isThere ? id : null; // another tab may have moved it already
  }
  const freeId = isThere ? newId() : id;
  browserStorage.replace(from + id, to + freeId, { ...game, ...changes });
  return freeId;
}

/** Where the game in one tab is kept. It moves to a new id whenever its line changes. */
export class Slot {
  id = null;
  #line = null; // the line under that id

  /** @param {object} [saved] - One of the `savedGames`. Without it, the slot is for a new game. */
  constructor(saved) {
    if (saved) {
      this.id = saved.id;
      this.#line = lineOf(saved);
    }
  }

  /** Store a game, and note that it is the last one shown. */
  save(game) {
    const line = lineOf(game);
    if (this.#line !== null && isSameLine(line, this.#line)) {
      this.#savePlace(game);
    } else {
      this.#saveNewLine(game, line);
    }

    for (const storage of [tabStorage, browserStorage]) {
      storage.write(LAST_SHOWN + game.game, this.id);
      storage.write(LAST_SHOWN + ANY_KIND, this.id);
    }
  }

  /** If another tab has removed the stored game, have the next `save` store it anew. */
  renewIfGone() {
    if (this.#read() === null) {
      this.#line = null;
    }
  }

  /** Note that the line is a whole game, and how it ended. */
  saveEnding(ending) {
    this.#update({ over: true, ending });
  }

  /** Keep the game, but out of the main list. */
  shelve() {
    this.#update({ shelved: true });
  }

  /** Remove the game, if no move has been played in it. */
  forgetIfUnplayed() {
    const stored = this.#read();
    if (stored && this.#line.length === (stored.opening ?? 0)) {
      browserStorage.remove(GAMES + this.id);
    }
  }

  /** Save where the player stands in the line. A finished game always opens at its end. */
  #savePlace({ moves, undone }) {
    const stored = this.#read();
    if (stored && !stored.over && stored.moves.length !== moves.length) {
      this.#update({ moves, undone, time: Date.now() });
    }
  }

  #saveNewLine(game, line) {
    const stored = this.#read();
    const id = newId();
    const entry = { ...game, time: Date.now() };

    if (stored && beginsWith(line, this.#line)) {
      browserStorage.replace(GAMES + this.id, GAMES + id, entry);
    } else {
      // Any line that was taken back stays, whole. A finished game keeps its place in the list.
      const isFinishedGame = stored?.over && !stored.puzzle;
      this.#update({ moves: this.#line, undone: [], shelved: !isFinishedGame });
      browserStorage.write(GAMES + id, entry);
    }
    this.id = id;
    this.#line = line;
  }

  #update(changes) {
    const stored = this.#read();
    if (stored) {
      browserStorage.write(GAMES + this.id, { ...stored, ...changes });
    }
  }

  /** The stored game. It is null if another tab has played on in it, or deleted it. */
  #read() {
    if (this.#line === null) {
      return null;
    }
    const stored = browserStorage.read(GAMES + this.id);
    // A tab that was opened under an earlier release changes lines in place.
    const isOurs = stored !== null && isWhole(stored) && isSameLine(lineOf(stored), this.#line);
    return isOurs ? stored : null;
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

function lineOf(game) {
  return game.moves.concat(game.undone ?? []);
}

function beginsWith(line, start) {
  return start.every((move, ply) => move === line[ply]);
}

function isSameLine(one, other) {
  return one.length === other.length && beginsWith(one, other);
}

function newId() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}
