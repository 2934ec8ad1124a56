// Showing one game: its table, its coach, and the buttons that suit the moment.
//
// Changes flow one way. The game tells the coach, the coach speaks, and the screen is drawn.
//
// A table draws one kind of game. Its class has:
//   static label, placeWord   what to call the whole board, and the thing that a move names
//   element, buttons          the board, and a button for each move, in the moves' order
//   isCounting                whether it is still showing how the game was scored
//   draw()                    bring it up to date with the game's view and the coach's marks

import { Coach } from "./coach.js";
import { find, setText } from "./dom.js";
import { DoubleClickGuard } from "./double-clicks.js";
import { ExplanationCoach } from "./explanation.js";
import { Game, REDO, UNDO } from "./game.js";
import { makeOneTabStop } from "./keys.js";
import { clearNotice, notify } from "./notices.js";
import { PencilTable } from "./pencil.js";
import { seatsFor } from "./players.js";
import { PuzzleCoach } from "./puzzle.js";
import { ReviewCoach } from "./review.js";
import { SolitaireTable } from "./solitaire.js";
import { titleOf } from "./summaries.js";

const TABLE_FOR_KIND = {
  pencil: PencilTable,
  solitaire: SolitaireTable,
};
const COACH_FOR_MODE = {
  play: Coach,
  watch: Coach,
  puzzle: PuzzleCoach,
  review: ReviewCoach,
  explain: ExplanationCoach,
};

const boardGuard = new DoubleClickGuard(find("#board"));

/** One game on the page. The lobby makes a new screen for each game that it shows. */
export class Screen {
  table = null; // laid once the server's first view has come
  #lobby;
  #isOnPage = true;

  /**
   * Put a game on the page, and set it going.
   *
   * @param {Lobby} lobby
   * @param {object} contents - A record and its players, as `Game` takes them.
   * @param {object} how
   * @param {string} [how.mode] - "watch", "review" or "explain". Without it, the game is played.
   * @param {Slot} [how.slot] - Where to save the game.
   * @param {boolean} [how.paused] - Whether the bots wait to be told to go on.
   */
  constructor(lobby, contents, { mode = usualMode(contents), slot = null, paused = false }) {
    this.#lobby = lobby;
    const { options } = lobby;
    const { record, players } = contents;
    const seats = seatsFor(options, record, players);
    const judgedAt = mode === "puzzle" ? plyOfVerdict(options, record) : null;

    this.game = new Game(contents, { seats, mode, slot, judgedAt }, () => this.coach.reset());
    const CoachClass = COACH_FOR_MODE[mode];
    this.coach = new CoachClass(this.game, {
      lobby,
      placeWord: TABLE_FOR_KIND[record.game].placeWord,
      redraw: () => this.draw(),
    });

    const standIn = this.game.isStudied ? null : seats.find((seat) => seat.replaces);
    if (standIn) {
      notify(
        `This server has no bot “${standIn.replaces}” for this board, ` +
          `so ${standIn.name} plays in its place.`,
      );
    } else {
      clearNotice();
    }
    this.#preparePage();

    // A stand-in waits for "Go on", so that opening a game never lets another bot move in it.
    const awaitsVerdict = this.game.ply === judgedAt;
    this.game.seek(this.game.ply, { paused: paused || Boolean(standIn) || awaitsVerdict });
  }

  /** Stop the game and its coach, so that another screen can have the page. */
  close() {
    this.hide();
    this.game.stop();
    this.coach.close();
  }

  /** Lend the page to another screen for a while. */
  hide() {
    this.#isOnPage = false;
  }

  /** Take the page back, just as it was left. */
  showAgain() {
    this.#isOnPage = true;
    this.table = null;
    this.#preparePage();
    this.draw();
  }

  /** Bring the board and the buttons up to date. */
  draw() {
    if (!this.#isOnPage) {
      return;
    }
    const { game } = this;
    find("main").setAttribute("aria-busy", !game.ready);
    find("#strip").hidden = !this.coach.hasStrip;
    this.coach.draw();
    this.#drawTools();

    if (game.view && !this.table) {
      this.#layTable();
    }
    this.table?.draw();

    // While a view is on its way, the buttons stay as they were, and so do not flicker.
    if (game.ready || game.paused) {
      this.#drawActions();
    }
  }

  /** Clear away the last game, and set the parts of the page that stay the same during this one. */
  #preparePage() {
    const { kind, mode, isStudied, record, seats } = this.game;

    // The style sheets go by these.
    document.body.dataset.game = kind;
    document.body.dataset.mode = mode;
    document.body.dataset.studied = isStudied;
    document.body.dataset.wrap = record.rules.wrap;

    find("#to-pencil").setAttribute("aria-current", kind === "pencil");
    find("#to-solitaire").setAttribute("aria-current", kind === "solitaire");
    setText(find("#undo span"), isStudied ? "Back" : "Undo");
    setText(find("#redo span"), isStudied ? "Next" : "Redo");
    setText(find("#leave"), leaveLabel(this.#lobby.screenBelow));
    find("#board").replaceChildren();
    find("#about").textContent = titleOf(this.#lobby.options, record, seats);
  }

  #layTable() {
    const TableClass = TABLE_FOR_KIND[this.game.kind];
    this.table = new TableClass(this.game, this.coach, {
      choose: (move) => this.#choose(move),
      redraw: () => this.draw(),
    });
    makeOneTabStop(this.table.buttons);
    find("#board").setAttribute("aria-label", TableClass.label);
    find("#board").replaceChildren(this.table.element);
  }

  /** Take a choice on the board as the answer to the coach's question, or else as a move. */
  #choose(move) {
    boardGuard.noteAction();
    if (this.coach.isAsking) {
      this.coach.answer(move);
    } else {
      this.game.play(move);
    }
  }

  #drawTools() {
    const { game, coach } = this;
    setText(find("#hint span"), coach.hintLabel);
    setEnabled(find("#undo"), game.stepTarget(UNDO) !== null);
    setEnabled(find("#redo"), game.stepTarget(REDO) !== null);
    setEnabled(find("#hint"), coach.canHint);
  }

  #drawActions() {
    const focused = document.activeElement;
    for (const [id, isOffered] of Object.entries(this.#offeredActions())) {
      find(`#${id}`).hidden = !isOffered;
    }
    if (focused?.hidden) {
      // The focused button has just gone, and the keyboard needs somewhere to be.
      const place = find("#board [tabindex='0']") ?? find("#advice");
      place.focus({ preventScroll: true });
    }

    const canBeWon = this.game.base.rules.wrap;
    setText(find("#pause"), pauseLabel(this.game));
    setText(find("#winnable"), canBeWon ? "Can this still be won?" : "How many can I still play?");
  }

  /** Whether each button that comes and goes suits the moment, by its id. */
  #offeredActions() {
    const { game, coach } = this;
    const isPencil = game.kind === "pencil";
    const isSolitaire = game.kind === "solitaire";
    const isPlaying = game.mode === "play";
    const isWatching = game.mode === "watch";
    const isReviewing = game.mode === "review";
    const isSharedMoment = game.mode === "explain" && !this.#lobby.screenBelow;

    const isDone = game.isOver && !this.table.isCounting;
    const isWaiting = !game.isStudied && !game.isOver && !game.canPlay; // for a bot, or for a view
    const hasMoves = game.line.length > game.firstPly;
    const canGoBack = coach.lastWinnablePly !== null;
    const playersDiffer = game.players[0] !== game.players[1];
    // A bot's play, or the solver's verdict, would give away cards that are face down.
    const hasNoSecrets = isDone || !game.base.rules.hidden;
    const canReviewSource = isSharedMoment && (game.isSourceOver || !game.base.rules.hidden);

    return {
      why: coach.moment !== null,
      review: canReviewSource || (isDone && hasMoves && (isPlaying || isWatching)),
      again: isDone && hasMoves && isPlaying,
      swap: isDone && isPlaying && isPencil && playersDiffer,
      "new-deal": isDone && isPlaying && isSolitaire,
      "next-puzzle": coach.verdict === "solved",
      "retry-puzzle": coach.verdict === "failed",
      retry: (isReviewing || isSharedMoment) && game.view !== null && !game.view.over,
      pause: isWaiting && (game.paused || !game.hasPerson),
      leave: isWatching || game.isStudied,
      winnable: isPlaying && isSolitaire && hasNoSecrets && coach.isOn && !isDone && !canGoBack,
      "go-back": canGoBack,
      recount: isDone && isPencil,
      restart: isPlaying && hasMoves,
      watch: isPlaying && isSolitaire && hasNoSecrets && (hasMoves || !isDone),
    };
  }
}

function usualMode(contents) {
  return contents.puzzle ? "puzzle" : "play";
}

/** The ply at which a puzzle is judged, or null if that waits for the end of the game. */
function plyOfVerdict(options, record) {
  const movesToFind = options[record.game].puzzles.moves;
  if (!movesToFind) {
    return null;
  }
  return (record.opening ?? 0) + movesToFind;
}

function leaveLabel(screenBelow) {
  const labels = { review: "Back to the review", puzzle: "Back to the puzzle" };
  return labels[screenBelow?.game.mode] ?? "Back to my game";
}

function pauseLabel(game) {
  if (!game.paused) {
    return "Pause";
  }
  return game.mode === "puzzle" ? "Play it out" : "Go on";
}

/** Mark a button as usable or not. `disabled` would throw the keyboard's focus away. */
function setEnabled(button, isEnabled) {
  button.setAttribute("aria-disabled", !isEnabled);
}
