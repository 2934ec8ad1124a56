// Choosing which game is on the screen.
// Reviewing, watching and trying another line all work on a copy, so the player's game is safe.

import { ask } from "./api.js";
import { report } from "./notices.js";
import { PERSON, checkedPlayers, strongestBot } from "./players.js";
import { Screen } from "./screen.js";
import { readSetting } from "./storage.js";
import { Slot, forgetGame, lastGame, savedGames } from "./store.js";
import { gradeName } from "./summaries.js";

const PUZZLE_OPPONENT = "perfect";

/** Starts and opens games, and holds the screen of the one on show. */
export class Lobby {
  screen = null;
  #latestChoice = 0; // counts the games asked for, so that of several only the last is shown
  #gameSetAside = null; // the game to go back to, while a copy of it is reviewed or watched

  /** @param {object} options - The server's reply from /api/options. */
  constructor(options) {
    this.options = options;
  }

  /** The game on show. Undefined until the first has opened. */
  get game() {
    return this.screen?.game;
  }

  /** The player's own game, even while a copy is on show. */
  get ownGame() {
    return this.game?.slot ? this.game : this.#gameSetAside;
  }

  // New games

  /** Ask the server for a new game, and show it. `request` is a `NewGame` of play/requests.py. */
  async start(request, players, signal) {
    const view = await this.#fetchView("new", request, signal);
    if (view) {
      this.begin({ record: view.record, players, puzzle: request.puzzle });
    }
  }

  /** Start a puzzle of this kind and grade. */
  startPuzzle(kind, grade, signal) {
    const players = kind === "pencil" ? [PERSON, PUZZLE_OPPONENT] : [PERSON];
    return this.start({ game: kind, puzzle: grade }, players, signal);
  }

  /** Start a solitaire with other cards and the same rules. */
  newDeal() {
    const { rules } = this.game.base;
    const wantsAnyDeal = readSetting("solitaire-setup")?.from === "random";
    const winnable = rules.wrap && !wantsAnyDeal; // without wrap, no deal can be won
    return this.start({ game: "solitaire", rules, winnable }, [PERSON]);
  }

  /** Start the same board or deal again, with these players. */
  restart(players = this.game.players) {
    const record = { ...this.game.base, moves: [], opening: undefined };
    this.begin({ record, players });
  }

  /** Show a new game whose record is at hand. `contents` is as `Game` takes it. */
  begin(contents) {
    const previous = this.ownGame;
    if (previous && isSuperseded(previous, contents)) {
      forgetGame(previous.slot.id);
    }
    this.#show(contents, { slot: new Slot() });
  }

  // Games that exist

  /** Open one of the games that store.js lists. */
  async openSaved(saved) {
    const contents = await this.#checkWithServer(saved);
    if (contents) {
      this.#resume(contents, saved);
    }
  }

  /** Open a record from a link or a file. It joins the saved games, and replaces none. */
  async openShared(record) {
    const contents = await this.#checkWithServer(record);
    if (contents) {
      this.#resume(contents, findSavedCopy(contents));
    }
  }

  /** Open the last game of a kind, or of any kind if none is given, or else start a first one. */
  async goTo(kind) {
    this.#latestChoice += 1;
    if (this.game && this.ownGame.kind === kind) {
      if (this.game !== this.ownGame) {
        this.leaveCopy();
      }
      return;
    }

    const saved = lastGame(kind);
    if (!saved) {
      await this.#startFirstGame(kind);
      return;
    }
    try {
      await this.openSaved(saved);
    } catch (error) {
      // The game that will not open stays in the list. A new screen clears notices, so it is first.
      await this.#startFirstGame(kind);
      report(error);
    }
  }

  // Copies of the game on show

  /** Step through the game with the coach. */
  review() {
    const { record, players } = this.game;
    this.#show({ record, players }, { mode: "review" });
  }

  /** Watch a bot play the same cards from the start. */
  watch(botId) {
    const record = { ...this.game.base, moves: [] };
    this.#show({ record, players: [botId] }, { mode: "watch" });
  }

  /** Go back from a copy to the player's own game. */
  leaveCopy() {
    const { record, players, puzzle, undone, slot, hasPerson } = this.#gameSetAside;
    this.#show({ record, players, puzzle, undone }, { slot, paused: !hasPerson });
  }

  /** Play on from an earlier position. The first move made there begins a new saved game. */
  tryFrom(ply) {
    const record = { ...this.game.base, moves: this.game.line.slice(0, ply) };
    const players = this.#playersToTryFrom(ply);
    const slot = new Slot({ id: this.ownGame.slot.id, sealed: true });
    this.#show({ record, players }, { slot });
  }

  /** The same players if just one is a person. If not, a person to move, and the strongest bot. */
  #playersToTryFrom(ply) {
    const { base, players } = this.game;
    const people = players.filter((id) => id === PERSON);
    if (people.length === 1) {
      return players;
    }

    const moversSeat = ply % players.length;
    return players.map((_, seat) => {
      return seat === moversSeat ? PERSON : strongestBot(this.options, base).id;
    });
  }

  // Shared steps

  #startFirstGame(kind) {
    if (kind === "solitaire") {
      return this.start({ game: "solitaire", winnable: true }, [PERSON]);
    }
    const easiestBot = this.options.pencil.bots[0];
    return this.start({ game: "pencil" }, [PERSON, easiestBot.id]);
  }

  /** The server's view of a game, or null if another game has been chosen meanwhile. */
  async #fetchView(route, body, signal) {
    this.#latestChoice += 1;
    const choice = this.#latestChoice;
    const view = await ask(route, body, signal);
    return choice === this.#latestChoice ? view : null;
  }

  /**
   * Have the server check a record, which may hold anything, and keep only what makes sense.
   *
   * @returns {Promise<?object>} `{record, players, puzzle}`, or null if it is no longer wanted.
   */
  async #checkWithServer(unchecked) {
    const view = await this.#fetchView("view", { record: unchecked });
    if (!view) {
      return null;
    }
    const { record } = view;
    const players = checkedPlayers(record.game, unchecked.players);
    const isPuzzle = Boolean(gradeName(this.options, record.game, unchecked.puzzle));
    const puzzle = isPuzzle ? Number(unchecked.puzzle) : undefined;
    return { record, players, puzzle };
  }

  /** Show a game in the slot of `saved`, or in a new slot if that is undefined. */
  #resume(contents, saved) {
    const slot = new Slot(saved);
    const hasPerson = contents.players.includes(PERSON);
    this.#show({ ...contents, undone: saved?.undone }, { slot, paused: !hasPerson });
  }

  #show(contents, how) {
    this.#latestChoice += 1;
    this.#gameSetAside = this.ownGame;
    this.screen?.close();
    this.screen = new Screen(this, contents, how);
  }
}

/**
 * Whether a new game takes the place of the previous one, which is then not worth keeping.
 *
 * Within one kind of game, a puzzle replaces a puzzle, and anything replaces an untouched game.
 */
function isSuperseded(previous, next) {
  if (previous.kind !== next.record.game) {
    return false;
  }
  if (previous.slot.sealed || previous.slot.changedElsewhere) {
    return false;
  }
  if (previous.puzzle) {
    return Boolean(next.puzzle);
  }
  if (previous.line.length > 0) {
    return false;
  }
  // A board of the player's own took work to enter, even if no move has been made on it.
  const { board, board_base64 } = previous.base.start;
  const isOwnBoard = Boolean(board ?? board_base64);
  return !isOwnBoard;
}

/** The saved game that is the same as this one, if any, so that a link opened twice makes one. */
function findSavedCopy({ record, players, puzzle }) {
  const wanted = identityOf({ ...record, players, puzzle });
  return savedGames().find((saved) => identityOf(saved) === wanted);
}

function identityOf(game) {
  return JSON.stringify([game.rules, game.start, game.moves, game.players, game.puzzle]);
}
