// The coach's panel: tips, hints that ask before they tell, and reviews. `marks` is what it points at on the board.

import { ask } from "./api.js";
import { find, html, report, setText } from "./dom.js";
import { whose } from "./players.js";
import { TIPS } from "./tips.js";

const AIMS = {
  pencil: "The last empty circle is the black hole. Keep your big numbers away from it: the lower sum wins.",
  solitaire: "Play a card that is one higher or one lower than the card in the hole. Can you clear them all?",
};
const SUMS = "The two little numbers in a circle are each player's sum, if that circle became the hole.";
const AFTERWARDS = "When a game is over, a review finds the moves that changed the result.";

const line = (text, kind = "") => html("p", { class: kind }, text);
const badge = (proved) => html("span", { class: proved ? "badge proved" : "badge" }, proved ? "Proved" : "Estimate");

/** On a phone the coach is below the board. */
function bringIntoView() {
  const advice = find("#advice");
  (advice.offsetHeight < innerHeight / 2 ? advice : find("p", advice)).scrollIntoView({ block: "nearest" });
}

export class Coach {
  marks = {};
  #hint = null; // {..., stage: "asked", "answered" or "shown"}
  #review = null; // kept while the player steps through the moves that it is about
  #looking = null; // the mistake on show
  #turn = 0; // counts what has been said, so that a slow reply never talks over a later one

  constructor(game, redraw) {
    Object.assign(this, { game, redraw });
  }

  get isAsking() {
    return this.#hint?.stage === "asked" && this.#hint.answers.length > 0;
  }

  /** Forget what was said about another position. */
  reset() {
    const { game } = this;
    this.#hint = null;
    if (this.#review?.line !== game.line) this.#review = null;
    if (!this.#review || this.#looking?.ply !== game.count) this.#looking = null;
    if (this.#review && (this.#looking || game.count === this.#review.count)) return this.#showReview();
    const tips = TIPS[game.kind].slice(0, game.opening.rules.wrap === false ? -1 : undefined);
    const round = Math.floor(game.count / 4);
    if (game.ready && game.view.over) this.#say([line(game.view.won ? "All 51 cards. Well played!" : AFTERWARDS)]);
    else if (round) this.#say([line(tips[(round - 1) % tips.length], "tip")]);
    else this.#say([line(AIMS[game.kind]), game.kind === "pencil" && line(SUMS, "muted")]);
  }

  #say(parts, marks = {}) {
    const [panel, next] = [find("#advice"), html("div", {}, parts)];
    if (panel.textContent !== next.textContent || find("button", next)) panel.replaceChildren(next);
    setText(find("#hint span"), this.#hint && this.#hint.stage !== "shown" ? "Show me" : "Hint");
    this.#turn += 1;
    this.marks = marks;
    this.redraw();
  }

  async #consult(route, waiting, then) {
    this.#hint = null;
    this.#say([line(waiting, "muted working")]);
    const turn = this.#turn;
    try {
      const reply = await ask(route, { record: this.game.record }, this.game.signal);
      if (turn !== this.#turn) return;
      then(reply);
      bringIntoView();
    } catch (error) {
      report(error);
      if (error.name !== "AbortError") this.reset();
    }
  }

  hint() {
    if (this.#hint) {
      const { move, reason, outlook, proved } = this.#hint;
      this.#hint.stage = "shown";
      const where = `Try ${this.game.kind === "pencil" ? "circle" : "fan"} ${this.nameOf(move)}.`;
      const certainty = html("p", { class: "muted" }, badge(proved), outlook.replace(/^Proved: /, " "));
      this.#say([line(where, "lead"), line(reason), certainty], { best: move });
      return bringIntoView();
    }
    return this.#consult("hint", "Thinking…", (hint) => {
      this.#hint = { ...hint, stage: "asked" };
      const how = this.isAsking ? "Pick your answer on the board: it won't count as a move. Or press" : "Have a think, then press";
      this.#say([line(hint.question, "lead"), line(`${how} “Show me”.`, "muted")]);
    });
  }

  answer(choice) {
    const { answers } = this.#hint;
    this.#hint.stage = "answered";
    const right = answers.includes(choice);
    const next = this.game.kind === "pencil" ? "What if you filled it now?" : "That need not be the best move. How long a chain can you find?";
    const where = `Look at ${answers.map((each) => this.nameOf(each)).join(" or ")}.`;
    this.#say(
      [line(right ? "Yes, well spotted!" : `Not quite. ${where}`, "lead"), line(`${next} Make your move, or press “Show me”.`)],
      { answers: right ? [choice] : answers },
    );
  }

  nameOf(move) {
    return find("#board").querySelectorAll("button")[move].dataset.name;
  }

  winnable() {
    return this.#consult("winnable", "Checking every way to go on…", ({ text, last_winnable: keep }) => {
      const back = () => {
        this.game.seek(keep);
        find("#board [tabindex='0']").focus();
      };
      const lost = keep !== null && keep < this.game.count;
      this.#say([line(text, "lead"), lost && html("button", { class: "primary", click: back }, "Go back to the last winnable position")]);
    });
  }

  review() {
    return this.#consult("review", "Going through every move…", (review) => {
      this.#review = { ...review, line: this.game.line, count: this.game.count };
      this.#showReview();
    });
  }

  #showReview() {
    const { game } = this;
    const { summary, mistakes, count } = this.#review;
    const focused = [...find("#advice").querySelectorAll("button")].indexOf(document.activeElement);
    const look = (mistake) => () => {
      this.#looking = mistake === this.#looking ? null : mistake;
      game.seek(this.#looking?.ply ?? count, true);
      find("#stage").scrollIntoView({ block: "nearest" });
    };
    const named = ({ text, seat }) => text.replace(/^(First|Second) player's/, () => whose(game.seats[seat]));
    const item = (mistake) =>
      html(
        "button",
        { class: "mistake", "aria-pressed": mistake === this.#looking, click: look(mistake) },
        html("span", {}, game.kind === "pencil" && html("span", { class: `mark seat-${mistake.seat}` }), " ", named(mistake)),
        html("small", {}, badge(mistake.proved), mistake === this.#looking ? "Back to the end" : "See it on the board"),
      );
    const marks = this.#looking
      ? { best: this.#looking.better, slips: [this.#looking.move] }
      : { slips: game.kind === "pencil" ? mistakes.map(({ move }) => move) : [] };
    this.#say([line(summary), ...mistakes.map(item)], marks);
    find("#advice").querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }
}

/** Put the coach's marks on a board's button, and give the words for a screen reader. */
export function applyMarks(button, index, { best, answers = [], slips = [] }) {
  const marks = { best: best === index, answer: answers.includes(index), slip: slips.includes(index) };
  for (const [name, on] of Object.entries(marks)) button.classList.toggle(name, on);
  return (marks.best ? ", the coach's choice" : "") + (marks.slip ? ", a mistake" : "");
}
