// One game in play: its moves, undo and redo, and the bots' turns.

import { ask, wait } from "./api.js";
import { report } from "./dom.js";
import { PERSON } from "./players.js";

const BOT_PACE_MS = 550; // slow enough for a child to see whose turn it was

export class Game {
  view = null;
  ready = false; // whether `view` shows the current moves
  paused = false;
  guessed = false; // the last bot move came without the proof that its bot tries for
  #requests = new AbortController();

  /** `seats` are people or bots. A game with no `slot` is only being watched, and is not saved. */
  constructor({ record, players, undone = [] }, seats, slot, onChange) {
    Object.assign(this, { opening: record, players, seats, slot, onChange });
    this.line = [...record.moves, ...undone];
    this.count = record.moves.length;
  }

  get kind() {
    return this.opening.game;
  }

  get record() {
    return { ...this.opening, moves: this.line.slice(0, this.count), players: this.players };
  }

  /** Aborted as soon as the position changes. */
  get signal() {
    return this.#requests.signal;
  }

  get hasPerson() {
    return this.seats.some((seat) => seat.id === PERSON);
  }

  get canPlay() {
    return this.ready && !this.view.over && this.isPersons(this.count);
  }

  isPersons(ply) {
    return this.seats[ply % this.seats.length].id === PERSON;
  }

  /** Where undo (-1) or redo (1) leads: the nearest turn of a person's. Null if there is nowhere to go. */
  target(direction) {
    for (let ply = this.count + direction; ply >= 0 && ply <= this.line.length; ply += direction) {
      if (!this.hasPerson || this.isPersons(ply) || ply === this.line.length) return ply;
    }
    return null;
  }

  step(direction) {
    const target = this.target(direction);
    if (target !== null) this.seek(target, !this.hasPerson);
  }

  play(move, guessed = false) {
    this.line = [...this.line.slice(0, this.count), move];
    this.seek(this.line.length, false, guessed);
  }

  stop() {
    this.#requests.abort();
  }

  async seek(count, paused = false, guessed = false) {
    this.stop();
    this.#requests = new AbortController();
    Object.assign(this, { count, paused, guessed, ready: false });
    const { record, signal } = this;
    const save = (extra) => this.slot?.save({ ...record, undone: this.line.slice(count), ...extra });
    save();
    this.onChange();
    try {
      this.view = await ask("view", { record }, signal);
      this.ready = true;
      if (!this.slot?.taken) save({ over: this.view.over });
      this.onChange();
      if (this.view.over || paused || this.isPersons(count)) return;
      const agent = this.seats[count % this.seats.length].id;
      const [reply] = await Promise.all([ask("bot", { record, agent }, signal), wait(BOT_PACE_MS)]);
      if (!signal.aborted) this.play(reply.move, reply.proved === false);
    } catch (error) {
      if (signal.aborted) return;
      report(error);
      this.paused = true;
      this.onChange();
    }
  }
}
