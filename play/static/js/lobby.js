// Choosing which game is on the screen.
// Reviewing, explaining and watching all work on a copy, which is not saved.

import { ask } from "./api.js";
import { notify, report } from "./notices.js";
import { PERSON, checkedPlayers, strongestBot } from "./players.js";
import { Screen } from "./screen.js";
import { clearLink } from "./sharing.js";
import { readSetting } from "./storage.js";
import { Slot, lastGame, savedGames } from "./store.js";
import { gradeName } from "./summaries.js";

const PUZZLE_OPPONENT = "perfect";

/** Starts and opens games, and holds the screen of the one on show. */
export class Lobby {
  screen = null;
  screenBelow = null; // the screen to go back to, while one of its moments is explained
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

  /** The player's own game, even while a copy is on show. Null if a link's copy opened first. */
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
    if (previous?.kind === contents.record.game) {
      makeWay(previous, contents);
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

  /**
   * Open a record from a link or a file.
   *
   * One that was made to be looked at opens as a copy. Any other joins the saved games.
   */
  async openShared(shared) {
    const contents = await this.#checkWithServer(shared);
    if (!contents) {
      return;
    }
    const { record, players } = contents;
    if (record.moment) {
      const explained = { ...explanationOf({ ...record, players }), isSourceOver: contents.over };
      this.#show(explained, { mode: "explain" });
    } else if (record.agents) {
      this.#show({ record, players }, { mode: "review" });
    } else {
      this.#resume(contents, findSavedCopy(contents));
    }
  }

  /** Open the last game of a kind, or of any kind if none is given, or else start a first one. */
  async goTo(kind) {
    this.#latestChoice += 1;
    const own = this.ownGame;
    const isSameKind = own !== null && own.kind === kind;
    if (isSameKind && !own.puzzle) {
      if (this.game !== own) {
        this.#showOwnGame();
      }
      return;
    }

    const saved = isSameKind ? lastWholeGame(kind) : lastGame(kind);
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
    const { record, source, players } = this.game;
    const wholeGame = { ...(source ?? record), moment: undefined };
    this.#show({ record: wholeGame, players }, { mode: "review" });
  }

  /** Show why a move is right or wrong. `moment` is as in a record. */
  explain(moment) {
    const contents = explanationOf(this.game.recordAt(moment));
    this.#latestChoice += 1;
    this.#gameSetAside = this.ownGame;
    this.screenBelow = this.screen;
    this.screenBelow.hide();
    this.screen = new Screen(this, contents, { mode: "explain" });
  }

  /** Watch a bot play the same cards, from this ply on. */
  watch(botId, ply) {
    const record = { ...this.game.base, moves: this.game.line.slice(0, ply) };
    this.#show({ record, players: [botId] }, { mode: "watch" });
  }

  /** Go back from a copy: to the screen that it explained, or else to the player's own game. */
  async leaveCopy() {
    if (this.screenBelow) {
      this.screen.close();
      this.screen = this.screenBelow;
      this.screenBelow = null;
      this.screen.showAgain();
    } else if (this.ownGame) {
      this.#showOwnGame();
    } else {
      await this.goTo();
    }
  }

  /** Play on from an earlier position, as a new saved game, and say so. */
  tryFrom(ply) {
    const { base, line } = this.game;
    const record = { ...base, moves: line.slice(0, ply), agents: undefined };
    const keepsPlayers = this.game.hasPerson && !base.agents;
    const players = keepsPlayers ? this.game.players : this.#personAgainstBest(ply);
    const contents = { record, players };
    this.#resume(contents, findSavedCopy(contents));

    const { seats } = this.game;
    if (seats.some((seat) => seat.replaces)) {
      return; // the screen's own notice of the stand-in matters more
    }
    if (keepsPlayers) {
      notify("This is a new game. Your others stay in My games.");
    } else {
      const bot = seats.find((seat) => seat.id !== PERSON);
      notify(bot ? `You play on from here, against ${bot.name}.` : "You play on from here.");
    }
  }

  /** A person in the seat that moves at this ply, and the strongest bot in any other. */
  #personAgainstBest(ply) {
    const { base, players } = this.game;
    const moversSeat = ply % players.length;
    return players.map((_, seat) => {
      return seat === moversSeat ? PERSON : strongestBot(this.options, base).id;
    });
  }

  #showOwnGame() {
    const { record, players, puzzle, undone, slot, hasPerson } = this.ownGame;
    this.#show({ record, players, puzzle, undone }, { slot, paused: !hasPerson });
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
   * @returns {Promise<?object>} `{record, players, puzzle, over}`, or null if no longer wanted.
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
    return { record, players, puzzle, over: view.over };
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
    if (how.slot) {
      clearLink(); // so that a reload shows the game as it then stands
    }
    this.screenBelow?.close();
    this.screenBelow = null;
    this.screen?.close();
    this.screen = new Screen(this, contents, how);
  }
}

/** The contents of the screen that explains a record's moment. */
function explanationOf(source) {
  const moves = source.moves.slice(0, source.moment.ply);
  const record = { ...source, moves, moment: undefined, puzzle: undefined };
  return { record, players: source.players, puzzle: source.puzzle, source };
}

/** Tidy the list as a new game follows one of its kind. No move is lost. */
function makeWay(previous, next) {
  if (previous.puzzle) {
    if (next.puzzle) {
      previous.slot.shelve();
      previous.slot.forgetIfUnplayed();
    }
    return;
  }
  // A board of the player's own took work to enter, even if no move has been made on it.
  const { board, board_base64 } = previous.base.start;
  if (!board && !board_base64) {
    previous.slot.forgetIfUnplayed();
  }
}

/** The last played game of a kind that is no puzzle. Undefined if there is none. */
function lastWholeGame(kind) {
  return savedGames().find((saved) => saved.game === kind && !saved.puzzle && !saved.shelved);
}

/** The saved game that is the same as this one, if any, so that a link opened twice makes one. */
function findSavedCopy({ record, players, puzzle }) {
  const wanted = identityOf({ ...record, players, puzzle });
  return savedGames().find((saved) => identityOf(saved) === wanted);
}

function identityOf(game) {
  return JSON.stringify([game.rules, game.start, game.moves, game.players, game.puzzle]);
}
