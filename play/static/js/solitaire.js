// The solitaire's table: seventeen fans round the hole.

import { drawCard } from "./card-faces.js";
import { RANKS, cardLabel, cardName, rankWord } from "./cards.js";
import { celebrate } from "./celebrate.js";
import { find, html, prefersReducedMotion, setClasses, setText } from "./dom.js";
import { describeMarks, showMarks } from "./marks.js";
import { placeName } from "./places.js";
import { winnerSentence } from "./players.js";

// The centres of the fans, row by row, in hundredths of the table's width and height.
// css/solitaire.css picks the layout that suits the screen. The hole lies in the middle gap.
const WIDE_ROWS = [
  { xs: [10, 30, 50, 70, 90], ys: [12.6, 11.4, 11, 11.4, 12.6] },
  { xs: [10, 30, 70, 90], ys: [37, 37, 37, 37] },
  { xs: [10, 30, 70, 90], ys: [61, 61, 61, 61] },
  { xs: [20, 40, 60, 80], ys: [85.6, 86.4, 86.4, 85.6] },
];
const NARROW_ROWS = [
  { xs: [12.5, 37.5, 62.5, 87.5], ys: [9, 9, 9, 9] },
  { xs: [12.5, 37.5, 62.5, 87.5], ys: [29, 29, 29, 29] },
  { xs: [12.5, 87.5], ys: [49, 49] },
  { xs: [12.5, 37.5, 62.5, 87.5], ys: [69, 69, 69, 69] },
  { xs: [25, 50, 75], ys: [89, 89, 89] },
];
const WIDE_CENTRES = centresOf(WIDE_ROWS);
const NARROW_CENTRES = centresOf(NARROW_ROWS);

const SHAKE = { rotate: ["0deg", "-4deg", "4deg", "0deg"] };
const SHAKE_MS = 250;
const FLIGHT_MS = 320;
const RANKS_AFTER_AN = ["A", "8"]; // "an ace", "an 8"

/** Draws a solitaire. screen.js says what a table must have. */
export class SolitaireTable {
  static label = "The fans and the hole";
  static placeWord = "fan";

  isCounting = false; // a solitaire has no count at its end
  #game;
  #coach;
  #choose;
  #pile; // the played cards, on the hole
  #shownView = null;

  /** `choose` is given each fan that the player picks. */
  constructor(game, coach, { choose }) {
    this.#game = game;
    this.#coach = coach;
    this.#choose = choose;

    this.buttons = WIDE_CENTRES.map((_, fan) => this.#makeButton(fan));
    this.#pile = html("div", { class: "pile", role: "img" });
    const well = html("div", { class: "well" }, html("span", { class: "vortex" }));
    this.element = html("div", { class: "cloth" }, well, this.buttons, this.#pile);
  }

  /** Bring the table up to date. */
  draw() {
    const { view } = this.#game;
    if (view !== this.#shownView) {
      this.#showNewView(view, this.#shownView);
      this.#shownView = view;
    }
    for (const fan of view.fans.keys()) {
      this.#markFan(fan);
    }
    setText(find("#status"), statusText(this.#game));
  }

  #makeButton(fan) {
    return html("button", {
      class: "fan",
      "data-name": placeName(fan),
      "--wide-x": WIDE_CENTRES[fan].x,
      "--wide-y": WIDE_CENTRES[fan].y,
      "--narrow-x": NARROW_CENTRES[fan].x,
      "--narrow-y": NARROW_CENTRES[fan].y,
      click: () => this.#press(fan),
    });
  }

  /** Choose a fan, or say why its top card cannot be played. */
  #press(fan) {
    const { view, canPlay } = this.#game;
    const cards = view.fans[fan];
    if (!canPlay || cards.length === 0) {
      return;
    }
    if (view.playable.includes(fan) || this.#coach.isAsking) {
      this.#choose(fan);
      return;
    }

    const refusal = `The ${cardName(cards.at(-1))} doesn't fit on the ${cardName(view.hole)}.`;
    setText(find("#caption"), refusal);
    setText(find("#spoken"), refusal);
    if (!prefersReducedMotion()) {
      this.buttons[fan].animate(SHAKE, SHAKE_MS);
    }
  }

  /** Lay out a view's cards. `previous` is the view that was on show, or null. */
  #showNewView(view, previous) {
    for (const [fan, cards] of view.fans.entries()) {
      const isUnchanged = previous !== null && cards.join() === previous.fans[fan].join();
      if (!isUnchanged) {
        this.#layFan(fan, cards);
      }
    }

    const topCard = drawCard(view.hole);
    this.#pile.replaceChildren(topCard);
    this.#pile.setAttribute("aria-label", `The hole: ${cardName(view.hole)}`);
    this.element.classList.toggle("won", view.won);

    const isOneMoveOn = previous !== null && view.cards_played === previous.cards_played + 1;
    if (isOneMoveOn) {
      this.#pile.prepend(drawCard(previous.hole)); // for the new card to land on
      const playedFan = view.record.moves.at(-1);
      flyIn(topCard, this.buttons[playedFan]);
      if (view.won && !this.#game.isStudied) {
        celebrate();
      }
    }

    find("#seats").replaceChildren(); // a pencil game may have left its panels there
    drawProgress(view);
    setText(find("#spoken"), `The hole shows the ${cardName(view.hole)}.`);
  }

  #layFan(fan, cards) {
    const middle = (cards.length - 1) / 2;
    const faces = cards.map((card, index) => drawCard(card, { "--step": index - middle }));
    const button = this.buttons[fan];
    button.replaceChildren(html("span", { class: "tag" }, placeName(fan)), ...faces);
    button.classList.toggle("spent", cards.length === 0);
  }

  /** Set a fan's highlights, and its label for a screen reader. */
  #markFan(fan) {
    const { view, canPlay, pendingMove } = this.#game;
    const { marks } = this.#coach;
    const button = this.buttons[fan];
    const isPlayable = view.playable.includes(fan);
    showMarks(button, fan, marks);
    setClasses(button, { playable: isPlayable, pending: fan === pendingMove });

    const [top, ...buried] = view.fans[fan].map(cardName).reverse();
    let label = `Fan ${placeName(fan)}: ${top ?? "empty"}`;
    if (isPlayable) {
      label += ", playable";
    }
    label += describeMarks(fan, marks);
    if (buried.length > 0) {
      label += `. Under it: ${buried.join(", then ")}`;
    }
    button.setAttribute("aria-label", label);
    button.setAttribute("aria-disabled", !(isPlayable && canPlay));
  }
}

/** Each fan's centre as `{x, y}`, in reading order. */
function centresOf(rows) {
  const centres = [];
  for (const { xs, ys } of rows) {
    for (const [place, x] of xs.entries()) {
      centres.push({ x, y: ys[place] });
    }
  }
  return centres;
}

/** Animate a card that is already on the hole, so that it seems to come from a fan's button. */
function flyIn(card, fanButton) {
  if (prefersReducedMotion()) {
    return;
  }
  const from = fanButton.getBoundingClientRect();
  const to = card.getBoundingClientRect();
  const shiftX = from.x + from.width / 2 - (to.x + to.width / 2);
  const shiftY = from.y - to.y;
  const keyframes = {
    translate: [`${shiftX}px ${shiftY}px`, "0 0"],
    rotate: ["-180deg", "0deg"],
  };
  card.animate(keyframes, { duration: FLIGHT_MS, easing: "ease-out" });
}

function drawProgress(view) {
  const bar = html("progress", {
    max: view.cards_played + view.cards_left,
    value: view.cards_played,
    "aria-label": "Cards played",
  });
  find("#caption").replaceChildren(bar, tallyText(view));
}

function tallyText(view) {
  return `${view.cards_played} played, ${view.cards_left} left`;
}

function statusText(game) {
  const { view } = game;
  const player = game.seats[0];
  if (view.won) {
    return `${winnerSentence(player)} Every card is in the hole`;
  }
  if (view.over) {
    const stuck = player.you ? "No card fits" : `${player.name} is stuck`;
    return `${stuck}: ${tallyText(view)}`;
  }
  if (game.isStudied) {
    return `${cardLabel(view.hole)} is on the hole`;
  }
  if (!game.hasPerson) {
    return game.paused ? `${player.name} is paused` : `Watching ${player.name} play`;
  }
  const wanted = ranksThatFit(view.hole, game.base.rules.wrap);
  return `Play ${wanted.map(withArticle).join(" or ")}`;
}

/** The ranks just below and just above a card's. With `wrap`, king and ace are neighbours. */
function ranksThatFit(card, wrap) {
  const index = RANKS.indexOf(card[0]);
  const ranks = [];
  for (const neighbour of [index - 1, index + 1]) {
    const isPastEnd = neighbour < 0 || neighbour >= RANKS.length;
    if (wrap || !isPastEnd) {
      ranks.push(RANKS[(neighbour + RANKS.length) % RANKS.length]);
    }
  }
  return ranks;
}

/** "an ace" or "a 7". */
function withArticle(rank) {
  const article = RANKS_AFTER_AN.includes(rank) ? "an" : "a";
  return `${article} ${rankWord(rank)}`;
}
