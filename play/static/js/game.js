// One game in progress: its moves, undo and redo, and the bots' turns. It draws nothing.
//
// The page knows no rules. Every change of position goes through `Game.seek`, which saves the game
// and asks the server for a view of it. A ply is a position's number: the moves made before it.

import { ask, wait } from "./api.js";
import { clearNotice, report } from "./notices.js";
import { PERSON } from "./players.js";

export const UNDO = -1;
export const REDO = 1;

const BOT_PACE_MS = 550; // slow enough for a child to see whose turn it was

/** A line of moves, and a place in it. */
export class Game {
  view = null; // the server's last view of the game (play/replies.py)
  ready = false; // whether `view` shows the current position
  paused = false; // whether the bots must wait
  #requests = new AbortController();
  #onChange;

  /**
   * Hold a game. Nothing happens until the first `seek`.
   *
   * @param {object} contents - What the game is.
   * @param {object} contents.record - The rules, the start and the moves made (docs/formats.md).
   * @param {string[]} contents.players - Each seat's id.
   * @param {number[]} [contents.undone] - The moves that Redo would make.
   * @param {number} [contents.puzzle] - A puzzle's grade.
   * @param {object} [contents.source] - In an explanation, the whole record that has the moment.
   * @param {boolean} [contents.isSourceOver] - Whether that record is of a finished game.
   * @param {object} how - How it is played.
   * @param {object[]} how.seats - See players.js.
   * @param {"play"|"puzzle"|"watch"|"review"|"explain"} how.mode
   * @param {?Slot} how.slot - Where it is saved. Null for a copy that is only looked at.
   * @param {?number} how.judgedAt - The ply at which a puzzle stops for the coach's verdict.
   * @param {Function} onChange - Called whenever there is something new to show.
   */
  constructor(contents, { seats, mode, slot, judgedAt }, onChange) {
    const { record, players, undone = [], puzzle, source, isSourceOver = false } = contents;
    this.base = record; // the record as it was opened: its moves are not kept up to date
    this.players = players;
    this.puzzle = puzzle;
    this.source = source;
    this.isSourceOver = isSourceOver;
    this.seats = seats;
    this.mode = mode;
    this.slot = slot;
    this.judgedAt = judgedAt;
    this.#onChange = onChange;

    this.line = [...record.moves, ...undone]; // every move, made or undone
    this.ply = record.moves.length; // how many of those are made
    this.firstPly = source?.moment.ply ?? record.opening ?? 0; // no earlier move can be taken back
  }

  /** "pencil" or "solitaire". */
  get kind() {
    return this.base.game;
  }

  /** The record of the game up to the current position. */
  get record() {
    return {
      ...this.base,
      moves: this.line.slice(0, this.ply),
      players: this.players,
      puzzle: this.puzzle,
    };
  }

  /** The record for a link or a file. In a review or an explanation, it points at the moment. */
  get recordToShare() {
    if (this.source) {
      return this.source;
    }
    const isAtMoment = this.mode === "review" && this.ply < this.line.length;
    return isAtMoment ? this.recordAt({ ply: this.ply }) : this.record;
  }

  /** Whether it is only stepped through, so that nobody moves in it. */
  get isStudied() {
    return this.mode === "review" || this.mode === "explain";
  }

  /** The moves that have been taken back, and can be made again. */
  get undone() {
    return this.line.slice(this.ply);
  }

  /** A signal that is aborted as soon as the position changes. */
  get signal() {
    return this.#requests.signal;
  }

  get hasPerson() {
    return this.seats.some((seat) => seat.id === PERSON);
  }

  /** Whether the current position is known to be the end. */
  get isOver() {
    return this.ready && this.view.over;
  }

  /** Whether a person may make a move now. */
  get canPlay() {
    if (this.isStudied || !this.ready) {
      return false;
    }
    return !this.view.over && this.isPersonsTurn(this.ply);
  }

  /** The move that has been made but is not yet in `view`, or null. */
  get pendingMove() {
    const isViewOneBehind = this.view?.record.moves.length === this.ply - 1;
    if (!this.ready && isViewOneBehind && !this.isStudied) {
      return this.line[this.ply - 1];
    }
    return null;
  }

  /** The record with a moment to look at. Outside a review, it leaves out any undone moves. */
  recordAt(moment) {
    const moves = this.mode === "review" ? this.line : this.record.moves;
    return { ...this.record, moves, moment };
  }

  isPersonsTurn(ply) {
    return this.#moverAt(ply).id === PERSON;
  }

  /**
   * The ply that UNDO or REDO leads to, or null if there is nowhere to go.
   *
   * In play they pass over a bot's turn, since the bot would at once move again.
   */
  stepTarget(direction) {
    const stopsAtEveryPly = this.isStudied || !this.hasPerson;
    const lastPly = this.line.length;

    let ply = this.ply + direction;
    while (this.firstPly <= ply && ply <= lastPly) {
      if (stopsAtEveryPly || this.isPersonsTurn(ply) || ply === lastPly) {
        return ply;
      }
      ply += direction;
    }
    return null;
  }

  /** Take one step of UNDO or REDO, if there is one to take. */
  step(direction) {
    const target = this.stepTarget(direction);
    if (target !== null) {
      this.seek(target, { paused: !this.hasPerson || target === this.judgedAt });
    }
  }

  /** Make a move. If it is not the one that was undone, the store keeps that line apart. */
  play(move) {
    this.slot?.renewIfGone();
    if (move !== this.line[this.ply]) {
      this.line = [...this.line.slice(0, this.ply), move];
    }
    const nextPly = this.ply + 1;
    this.seek(nextPly, { paused: nextPly === this.judgedAt });
  }

  /** In an explanation, make these the moves that follow the moment. */
  follow(moves) {
    this.line = [...this.line.slice(0, this.firstPly), ...moves];
  }

  /** Drop every request about the current position. */
  stop() {
    this.#requests.abort();
  }

  /** Go to a position: save it, fetch its view, and let a bot move there unless `paused`. */
  async seek(ply, { paused = false } = {}) {
    this.stop();
    this.#requests = new AbortController();
    const signal = this.signal;

    // A notice ends when the player moves on, but outlasts a bot's move.
    const wasWaitingForPlayer = this.paused || this.isPersonsTurn(this.ply);
    if (this.view && wasWaitingForPlayer) {
      clearNotice();
    }

    this.ply = ply;
    this.paused = paused || this.isStudied;
    this.ready = false;
    this.slot?.save({ ...this.record, undone: this.undone });
    this.#onChange();

    try {
      this.view = await ask("view", { record: this.record }, signal);
      this.ready = true;
      if (this.view.over) {
        const { winner, cards_left } = this.view;
        this.slot?.saveEnding({ winner, cards_left });
      }
      this.#onChange();

      if (!this.view.over && !this.paused && !this.isPersonsTurn(ply)) {
        await this.#playBotsMove(signal);
      }
    } catch (error) {
      if (signal.aborted) {
        return;
      }
      report(error);
      this.paused = true;
      this.#onChange();
    }
  }

  #moverAt(ply) {
    return this.seats[ply % this.seats.length];
  }

  async #playBotsMove(signal) {
    const request = { record: this.record, agent: this.#moverAt(this.ply).id };
    const [reply] = await Promise.all([ask("bot", request, signal), wait(BOT_PACE_MS)]);
    if (!signal.aborted) {
      this.play(reply.move);
    }
  }
}
