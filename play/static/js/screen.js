// Showing one game: its table, its coach, and the buttons that suit the moment.

import { Coach } from "./coach.js";
import { find, notify, setText } from "./dom.js";
import { Game } from "./game.js";
import { makeOneTabStop } from "./keys.js";
import { PencilTable } from "./pencil.js";
import { describe, seatsFor } from "./players.js";
import { SolitaireTable } from "./solitaire.js";

const TABLES = { pencil: PencilTable, solitaire: SolitaireTable };

export class Screen {
  table = null;
  #closed = false;

  constructor(options, saved, slot, paused = false) {
    const seats = seatsFor(options, saved.record, saved.players);
    this.game = new Game(saved, seats, slot, () => this.coach.reset());
    this.coach = new Coach(this.game, () => this.draw());
    const standIn = seats.find((seat) => seat.replaces);
    if (standIn) notify(`This server has no bot “${standIn.replaces}” for this board, so ${standIn.name} plays in its place.`);
    document.body.dataset.game = this.game.kind;
    for (const kind in TABLES) find(`#to-${kind}`).setAttribute("aria-current", kind === this.game.kind);
    find("#board").replaceChildren();
    find("#about").textContent = describe(saved.record, seats);
    this.game.seek(this.game.count, paused);
  }

  close() {
    this.#closed = true;
    this.game.stop();
  }

  #choose(move) {
    if (this.coach.isAsking) this.coach.answer(move);
    else this.game.play(move);
  }

  draw() {
    if (this.#closed) return;
    const { game } = this;
    const coached = find("#coach-on").checked;
    find("main").setAttribute("aria-busy", !game.ready);
    find("#advice").hidden = !coached;
    // Not `disabled`, which would throw the keyboard's focus away.
    const enabled = { undo: game.target(-1) !== null, redo: game.target(1) !== null, hint: coached && game.canPlay };
    for (const [id, on] of Object.entries(enabled)) find(`#${id}`).setAttribute("aria-disabled", !on);
    if (!game.ready) return;
    if (!this.table) {
      this.table = new TABLES[game.kind](game, this.coach, (move) => this.#choose(move), () => this.draw());
      makeOneTabStop(this.table.buttons);
      find("#board").setAttribute("aria-label", game.kind === "pencil" ? "The circles" : "The fans and the hole");
      find("#board").replaceChildren(this.table.element);
    }
    this.table.draw(coached);
    this.#offerActions(coached);
  }

  #offerActions(coached) {
    const { game } = this;
    const [solitaire, watching] = [game.kind === "solitaire", !game.slot];
    const done = game.view.over && !this.table.isCounting;
    const open = solitaire && (done || !game.opening.rules.hidden); // nothing face down can be given away
    const offered = {
      again: done && !watching,
      recount: done && !solitaire,
      pause: !game.view.over && !game.isPersons(game.count) && (game.paused || !game.hasPerson),
      "stop-watching": watching,
      review: coached && done && !game.view.won,
      winnable: coached && open && !watching && !game.view.won,
      watch: open && !watching,
    };
    const focused = document.activeElement;
    for (const [id, on] of Object.entries(offered)) find(`#${id}`).hidden = !on;
    if (focused?.hidden) find("#board [tabindex='0']").focus({ preventScroll: true });
    setText(find("#pause"), game.paused ? "Go on" : "Pause");
  }
}
