// The coach in an explanation: it shows one moment, and lets the player step through the right
// move's line and the tempting one's. Hints, puzzles, reviews and links all lead here.
// play/coach/base.py describes the server's `Explanation`.

import { Coach, paragraph } from "./coach.js";
import { html } from "./dom.js";
import { whose } from "./players.js";

const HOW_TO_STEP = "Choose a line, and press “Next” to see it played.";
const NO_PROOF = "The coach can prove nothing about this position.";

/** A coach that is always on, and whose hint button jumps to the end of a line and back. */
export class ExplanationCoach extends Coach {
  #moment;
  #move; // that was made at the moment, if any
  #explanation; // undefined until the server replies, and null if it can prove nothing
  #line = null; // the one that is being followed

  /** Ask for the explanation at once. The arguments are those of `Coach`. */
  constructor(game, helpers) {
    super(game, helpers);
    this.#moment = game.source.moment;
    this.#move = game.source.moves[this.#moment.ply];
    const request = { record: game.record, move: this.#move, better: this.#moment.better };
    this.study("explain", request, (reply) => this.#begin(reply.explanation));
  }

  get isOn() {
    return true;
  }

  get hintLabel() {
    return this.#isAtEnd ? "The start" : "The end";
  }

  get canHint() {
    return this.#line !== null;
  }

  get #isAtEnd() {
    return this.#line !== null && this.game.ply === this.game.line.length;
  }

  hint() {
    const { game } = this;
    game.seek(this.#isAtEnd ? game.firstPly : game.line.length);
  }

  /** Speak of the position on show: the moment, a step of a line, or its ending. */
  greet() {
    const { ply, firstPly, line } = this.game;
    if (this.#explanation === undefined) {
      this.sayStillStudying("Looking at this moment…");
    } else if (this.#explanation === null) {
      this.#quoteRecord();
    } else if (ply === firstPly) {
      this.#showMoment();
    } else if (this.#isAtEnd) {
      this.say([paragraph(this.#line.ending, "lead"), ...this.#drawLines()]);
    } else {
      const next = line[ply];
      const count = `${ply - firstPly + 1} of ${this.#line.moves.length}`;
      const words = paragraph(`Next: ${this.nameMove(next)} (${count})`, "lead");
      this.say([words, ...this.#drawLines()], { answers: [next] });
    }
  }

  #begin(explanation) {
    this.#explanation = explanation;
    if (explanation === null) {
      return;
    }
    const lines = this.#lines();
    const first = lines.find((line) => line.move === this.#move) ?? explanation.right;
    if (first.moves.length > 0) {
      this.#line = first;
      this.game.follow(first.moves);
    }
  }

  /** The tempting line, if there is one, and then the right one. */
  #lines() {
    const { right, tempting } = this.#explanation;
    return tempting ? [tempting, right] : [right];
  }

  #showMoment() {
    const { right, tempting, reason } = this.#explanation;
    const parts = [this.#drawHeading(), ...this.#drawLines()];
    // The reason is addressed to whoever is to move, so it would not suit a bot's turn.
    if (reason && this.game.isPersonsTurn(this.game.firstPly)) {
      parts.push(paragraph(reason));
    }
    if (this.#line) {
      parts.push(paragraph(HOW_TO_STEP, "muted for-desktops"));
    }
    this.say(parts, { best: right.move, slips: tempting ? [tempting.move] : [] });
  }

  /** Say what the record's maker did, as theirs and not the coach's. */
  #quoteRecord() {
    const { note, better } = this.#moment;
    const parts = [this.#drawHeading(), paragraph(NO_PROOF, "muted")];
    if (note && this.#move !== undefined) {
      parts.push(paragraph(`The record says: “${note}”`));
    }
    this.say(parts, { played: this.#move, answers: [better] });
  }

  /** Whose move this is about. With no move made, that is left to the record's note, if any. */
  #drawHeading() {
    const { seats, firstPly } = this.game;
    const { note } = this.#moment;
    if (this.#move === undefined) {
      return paragraph(note ? `The record says: “${note}”` : "With best play:", "lead");
    }
    const seat = seats[firstPly % seats.length];
    // With cards face down there are no lines, and a worse move may be only a slip.
    const isMistake = this.#line !== null && this.#move === this.#explanation.tempting?.move;
    const what = isMistake ? "mistake" : "move";
    return paragraph(`${whose(seat)} ${what}: ${this.nameMove(this.#move)}`, "lead");
  }

  #drawLines() {
    return this.#lines().map((line) => {
      const tone = line === this.#explanation.right ? "good" : "mistake";
      const classes = `line ${tone}`;
      if (line.moves.length === 0) {
        return paragraph(line.verdict, classes);
      }
      const click = () => this.#choose(line);
      const attributes = { class: classes, "aria-pressed": line === this.#line, click };
      return html("button", attributes, line.verdict);
    });
  }

  /** Follow a line, and make its first move. */
  #choose(line) {
    this.#line = line;
    this.game.follow(line.moves);
    this.game.seek(this.game.firstPly + 1);
  }
}
