// The coach in a review: it speaks of each position as the player steps through a copy of a game.
// play/coach/base.py describes the server's `Review`. A moment is one of its mistakes or remarks.

import { Coach, paragraph } from "./coach.js";
import { html } from "./dom.js";
import { whose } from "./players.js";
import { drawStrip, pointStripAt, toneOf } from "./strip.js";

const HOW_TO_SEE_MOMENTS = "Press “Key move” to see the moves that mattered.";

/** A coach that is always on, and whose hint button goes from one key move to the next. */
export class ReviewCoach extends Coach {
  #review = null;
  #moments = []; // in the order of play

  /** Ask for the review at once. The arguments are those of `Coach`. */
  constructor(game, helpers) {
    super(game, helpers);
    this.study("review", { record: game.record }, (review) => this.#begin(review));
  }

  get isOn() {
    return true;
  }

  get hintLabel() {
    return "Key move";
  }

  get canHint() {
    return this.#moments.length > 0;
  }

  /** Go to the next move that the coach has something to say about, or round to the first. */
  hint() {
    const later = this.#moments.find((moment) => moment.ply > this.game.ply);
    const next = later ?? this.#moments[0];
    this.game.seek(next.ply);
  }

  /** Speak of the position on show, and point at it on the strip. */
  greet() {
    if (!this.#review) {
      this.sayStillStudying("Going through every move…");
      return;
    }

    const { ply, firstPly, line } = this.game;
    const step = this.#review.steps[ply - firstPly];
    const moment = this.#moments.find((each) => each.ply === ply);
    pointStripAt(this.game, step);

    if (ply === line.length) {
      this.#sumUp();
    } else if (moment) {
      this.#explain(moment);
    } else {
      this.say([paragraph(step.text)]);
    }
  }

  #begin(review) {
    this.#review = review;
    this.#moments = [...review.mistakes, ...review.remarks];
    this.#moments.sort((one, other) => one.ply - other.ply);
    drawStrip(this.game, review, this.#moments);
    this.hasStrip = true;
  }

  /** Give the review's summary, and a button for each moment. */
  #sumUp() {
    const parts = [paragraph(this.#review.summary)];
    if (this.#moments.length > 0) {
      parts.push(paragraph(HOW_TO_SEE_MOMENTS, "muted for-phones")); // which hide the buttons
    }
    for (const moment of this.#moments) {
      const classes = `moment ${toneOf(moment)}`;
      const goThere = () => this.game.seek(moment.ply);
      parts.push(html("button", { class: classes, click: goThere }, this.#textOf(moment)));
    }
    this.say(parts);
  }

  #explain(moment) {
    const parts = [paragraph(this.#textOf(moment), "lead")];
    // The reason is addressed to whoever made the move, so it would not suit a bot's.
    if (moment.why && this.game.isPersonsTurn(moment.ply)) {
      parts.push(paragraph(moment.why, "muted"));
    }
    // Luck and hindsight have no right move to set beside the one that was made.
    const isJudged = moment.better !== null || !moment.kind;
    if (isJudged && this.canShowLines) {
      this.moment = { ply: moment.ply, better: moment.better ?? undefined };
    }

    const marksByTone = {
      good: { best: moment.move },
      mistake: { best: moment.better, slips: [moment.move] },
      note: { best: moment.better, played: moment.move },
    };
    this.say(parts, marksByTone[toneOf(moment)]);
  }

  /** A moment's text, with the player's name in place of the server's "First player's". */
  #textOf(moment) {
    const seat = this.game.seats[moment.seat];
    // Given by a function, so that a "$" in a name is not taken for a pattern.
    return moment.text.replace(/^(First|Second) player's/, () => whose(seat));
  }
}
