// The coach's panel in play: tips, and hints that ask before they tell.
// play/coach/base.py describes the server's hints and verdicts.

import { ask } from "./api.js";
import { FACE_DOWN } from "./cards.js";
import { find, findAll, html } from "./dom.js";
import { isAbort, report } from "./notices.js";
import { placeName } from "./places.js";
import { aimOf, tipsFor } from "./tips.js";

const ABOUT_SUMS =
  "The two little numbers in a circle are each player's sum, if that circle became the hole.";
const AFTER_A_WIN = "Every card is in the hole. Well played!";
const AFTER_THE_END = "A review shows where the game turned, and lets you try again from there.";
const NO_FIRST_MOVE = "No card fits from the very start, so this deal cannot be played.";
const AFTER_A_HIDDEN_END =
  "Luck plays a big part with hidden cards. A review goes by what you could see.";
const HOW_TO_ANSWER =
  "Pick your answer on the board: it won't count as a move. Or press “Show me”.";
const HOW_TO_GO_ON = "Have a think, then press “Show me”.";

const MOVES_PER_TIP = 4;
const MOST_ROWS_WITH_SUMS = 6; // a larger board's circles may be too small to show them
const MOST_ANSWERS_NAMED = 3;

/** A paragraph of the coach's, with these CSS classes. */
export function paragraph(text, classes = "") {
  return html("p", { class: classes }, text);
}

/** The coach of a game that is played or watched, and the base of the other coaches. */
export class Coach {
  marks = {}; // what it points at on the board: see marks.js
  verdict = null; // in a puzzle, "solved" or "failed" once the position on show has been judged
  moment = null; // the {ply} that it is speaking of, if "See why" can explain that
  lastWinnablePly = null; // once it has said that an earlier position could be won
  hasStrip = false; // whether it has drawn a review's strip
  #speech = html("div");
  #studies = new AbortController(); // not the game's, since stepping must not cancel a study
  #failedStudy = null; // {error, retry}
  #hint = null; // the server's hint for this position
  #hintStage = null; // "asked", then perhaps "answered", then "shown"
  #timesSpoken = 0; // so that a slow reply never talks over a later one
  #placeWord;
  #redraw;

  /**
   * @param {Game} game
   * @param {object} helpers
   * @param {Lobby} helpers.lobby - Opens other games.
   * @param {string} helpers.placeWord - What a move names: "circle" or "fan".
   * @param {Function} helpers.redraw - Draws the screen, and so the marks.
   */
  constructor(game, { lobby, placeWord, redraw }) {
    this.game = game;
    this.lobby = lobby;
    this.#placeWord = placeWord;
    this.#redraw = redraw;
  }

  /** Whether the coach speaks. The switch silences only this coach, and not its variants. */
  get isOn() {
    return find("#coach-on").checked;
  }

  /** Whether a choice on the board would be the answer to a question, and not a move. */
  get isAsking() {
    return this.#hintStage === "asked" && this.#hint.answers.length > 0;
  }

  /** The words on the hint button. */
  get hintLabel() {
    if (this.#canExplainHint) {
      return "See why";
    }
    const hasMoveToShow = this.#hintStage === "asked" || this.#hintStage === "answered";
    return hasMoveToShow ? "Show me" : "Hint";
  }

  /** Whether the hint button can be pressed. */
  get canHint() {
    return this.isOn && this.game.canPlay;
  }

  /** Whether lines from the position on show can be stepped through, without turning up a card. */
  get canShowLines() {
    const { ready, view } = this.game;
    return ready && !view.fans?.flat().includes(FACE_DOWN);
  }

  get #canExplainHint() {
    return this.#hintStage === "shown" && this.#hint.proved && this.canShowLines;
  }

  /** Drop the coach's own requests. */
  close() {
    this.#studies.abort();
  }

  /** A move in words, such as "circle k". */
  nameMove(move) {
    return `${this.#placeWord} ${placeName(move)}`;
  }

  /** Forget what was said about another position, and speak of this one. */
  reset() {
    this.#forgetAdvice();
    if (this.isOn) {
      this.greet();
    } else {
      this.say([]);
    }
  }

  /** Say what is said of a position before the player asks: the aim, a tip, or a last word. */
  greet() {
    const { base, view, ply, isOver } = this.game;
    if (isOver) {
      this.say([paragraph(lastWord(base, view, ply))]);
      return;
    }

    if (ply < MOVES_PER_TIP) {
      const parts = [paragraph(aimOf(base))];
      if (base.game === "pencil" && base.rules.rows <= MOST_ROWS_WITH_SUMS) {
        parts.push(paragraph(ABOUT_SUMS, "muted"));
      }
      this.say(parts);
      return;
    }

    const tips = tipsFor(base);
    const tipsGiven = Math.floor(ply / MOVES_PER_TIP) - 1; // the aim had the first turn
    this.say([paragraph(tips[tipsGiven % tips.length], "tip")]);
  }

  /** Speak in these elements, put these marks on the board, and redraw the screen. */
  say(parts, marks = {}) {
    this.#speech = html("div", {}, parts);
    this.#timesSpoken += 1;
    this.marks = marks;
    this.#redraw();
  }

  /** Put what was last said in the panel. */
  draw() {
    const panel = find("#advice");
    const speech = this.#speech;

    // Screen readers would repeat the same words. But an old button would do the old thing.
    const hasNewWords = panel.textContent !== speech.textContent;
    const hasNewButton = find("button", speech) !== null && !panel.contains(speech);
    if (!hasNewWords && !hasNewButton) {
      return;
    }

    const hadFocus = panel.contains(document.activeElement);
    const focusedIndex = findAll("button", panel).indexOf(document.activeElement);
    panel.replaceChildren(speech);
    panel.scrollTop = 0;
    if (hadFocus) {
      const sameButton = findAll("button", panel)[focusedIndex];
      (sameButton ?? panel).focus({ preventScroll: true });
    }
  }

  /**
   * Ask the server about the position on show.
   *
   * @param {string} route
   * @param {string} waitingText - What to say meanwhile.
   * @param {Function} onReply - Given the reply, unless the player has moved on.
   * @param {object} [record] - What to ask about, if it is not the game as it stands.
   */
  async consult(route, waitingText, onReply, record = this.game.record) {
    this.#forgetAdvice();
    this.say([paragraph(waitingText, "muted working")]);
    const timesSpokenBefore = this.#timesSpoken;
    try {
      const reply = await ask(route, { record }, this.game.signal);
      if (this.#timesSpoken === timesSpokenBefore) {
        onReply(reply);
      }
    } catch (error) {
      if (!isAbort(error)) {
        report(error);
        this.say([]);
      }
    }
  }

  /** Ask the server for what a whole screen is about. Once that has come or failed, speak again. */
  async study(route, body, onReply) {
    this.#failedStudy = null;
    try {
      onReply(await ask(route, body, this.#studies.signal));
    } catch (error) {
      if (isAbort(error)) {
        return;
      }
      const retry = () => {
        this.study(route, body, onReply);
        this.reset();
      };
      this.#failedStudy = { error, retry };
    }
    this.reset();
  }

  /** Say that the study is under way, or that it has failed. */
  sayStillStudying(waitingText) {
    if (!this.#failedStudy) {
      this.say([paragraph(waitingText, "muted working")]);
      return;
    }
    const { error, retry } = this.#failedStudy;
    this.say([paragraph(error.message), html("button", { click: retry }, "Ask again")]);
  }

  /** Act on the hint button. It asks a question, then shows the move, and then shows why. */
  async hint() {
    if (this.#canExplainHint) {
      this.lobby.explain({ ply: this.game.ply });
    } else if (this.#hint) {
      this.#showMove();
    } else {
      await this.consult("hint", "Thinking…", (hint) => this.#askQuestion(hint));
    }
  }

  /** Judge the circle or fan that the player has picked in answer to the hint's question. */
  answer(choice) {
    const { answers } = this.#hint;
    const nextStep = paragraph(`${this.#hint.follow_up} Make your move, or press “Show me”.`);
    this.#hintStage = "answered";

    if (answers.includes(choice)) {
      this.say([paragraph("Yes, well spotted!", "lead"), nextStep], { answers: [choice] });
    } else {
      const correction = `Not quite. Look at ${nameAnswers(answers)}.`;
      this.say([paragraph(correction, "lead"), nextStep], { answers });
    }
  }

  /** Say whether a solitaire can still be won, and if it once could, offer to go back there. */
  checkWinnable() {
    return this.consult("winnable", "Checking every way to go on…", (reply) => {
      const ply = reply.last_winnable;
      if (ply !== null && ply < this.game.ply) {
        this.lastWinnablePly = ply;
      }
      this.say([paragraph(reply.text, "lead")]);
    });
  }

  #forgetAdvice() {
    this.#hint = null;
    this.#hintStage = null;
    this.moment = null;
    this.lastWinnablePly = null;
  }

  #askQuestion(hint) {
    this.#hint = hint;
    this.#hintStage = "asked";
    const instruction = this.isAsking ? HOW_TO_ANSWER : HOW_TO_GO_ON;
    this.say([paragraph(hint.question, "lead"), paragraph(instruction, "muted")]);
  }

  #showMove() {
    const { move, reason, outlook, proved } = this.#hint;
    this.#hintStage = "shown";

    const suggestion = html("b", { class: "lead" }, `Try ${this.nameMove(move)}. `);
    const advice = html("p", {}, suggestion, reason);
    const shortOutlook = outlook.replace(/^Proved: /, " "); // the badge says so already
    const certainty = html("p", { class: "muted" }, badge(proved), shortOutlook);
    this.say([advice, certainty], { best: move });
  }
}

function lastWord(record, view, ply) {
  if (view.won) {
    return AFTER_A_WIN;
  }
  if (ply === 0) {
    return NO_FIRST_MOVE;
  }
  return record.rules.hidden ? AFTER_A_HIDDEN_END : AFTER_THE_END;
}

function badge(isProved) {
  if (isProved) {
    return html("span", { class: "badge proved" }, "Proved");
  }
  return html("span", { class: "badge" }, "Estimate");
}

function nameAnswers(answers) {
  if (answers.length > MOST_ANSWERS_NAMED) {
    return "any of those that are ringed";
  }
  return answers.map((move) => placeName(move)).join(" or ");
}
