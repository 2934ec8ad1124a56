// The pencil game's table: the triangle, pointing and choosing in it, and the count round the hole.
//
// The table works out a scene, which pencil-circle.js and pencil-words.js then show:
//   pointed      the circle that the player points at, or null
//   tapped       the circle that a finger has tapped once, or null
//   scored       the hole's neighbours that have been counted so far, in order
//   isCounting   whether that count is still going on

import { wait } from "./api.js";
import { celebrate } from "./celebrate.js";
import { html, prefersReducedMotion, svg } from "./dom.js";
import { isFromKeyboard } from "./double-clicks.js";
import { report } from "./notices.js";
import { drawCircle } from "./pencil-circle.js";
import { announceLastMove, drawWords } from "./pencil-words.js";
import { PERSON } from "./players.js";
import { boardHeight, circleCentre } from "./triangle.js";

const HOLE_OPENING_MS = 1400;
const COUNTING_MS = 900; // for each neighbour
const ALL = Infinity; // the number of neighbours counted, when no count is going on

/** Draws a pencil game. screen.js says what a table must have. */
export class PencilTable {
  static label = "The circles";
  static placeWord = "circle";

  #game;
  #coach;
  #choose;
  #redraw;
  #links; // {ends, path} for each pair of circles that touch
  #shownView = null;
  #pointed = null;
  #tapped = null; // a finger cannot hover, so its first tap points and its second writes
  #neighboursCounted = ALL;
  #latestCount = 0; // numbers the counts, so that one which was skipped cannot run on into the next

  /** `choose` is given each circle that the player picks, and `redraw` draws the whole screen. */
  constructor(game, coach, { choose, redraw }) {
    this.#game = game;
    this.#coach = coach;
    this.#choose = choose;
    this.#redraw = redraw;

    const { circles } = game.view;
    const { rows } = game.base.rules;
    const height = boardHeight(rows);
    const centres = circles.map((circle) => circleCentre(rows, circle.row, circle.place));

    this.#links = makeLinks(circles, centres);
    const paths = this.#links.map((link) => link.path);
    const lines = svg("svg", { viewBox: `0 0 ${rows} ${height}`, "aria-hidden": true }, paths);

    this.buttons = circles.map((circle, index) => {
      return this.#makeButton(index, circle.name, centres[index]);
    });
    const attributes = { class: "triangle", "--rows": rows, "--height": height };
    this.element = html("div", attributes, lines, this.buttons);
  }

  /** Whether the hole's neighbours are being counted one by one. */
  get isCounting() {
    return this.#game.view.over && this.#neighboursCounted !== ALL;
  }

  /** Bring the table up to date. If the game has just ended, begin the count. */
  draw() {
    const { view, paused } = this.#game;
    if (view !== this.#shownView) {
      const wasInPlay = this.#shownView !== null && !this.#shownView.over;
      this.#shownView = view;
      this.#neighboursCounted = ALL;
      announceLastMove(this.#game);

      if (wasInPlay && view.over && !paused && !prefersReducedMotion()) {
        this.countRoundHole(); // which draws
        return;
      }
    }

    const scene = this.#scene();
    for (const [index, button] of this.buttons.entries()) {
      drawCircle(button, index, this.#game, this.#coach, scene);
    }
    this.#drawLinks(scene);
    this.element.classList.toggle("ended", view.over);
    drawWords(this.#game, this.#coach, scene);
  }

  /** Open the hole, and count its neighbours one by one from the top. */
  async countRoundHole() {
    const { view, signal } = this.#game;
    const { neighbours } = view.circles[view.hole];
    this.#latestCount += 1;
    const thisCount = this.#latestCount;
    this.#pointed = null;
    this.#neighboursCounted = 0;

    try {
      // A click on the board sets the number to ALL, and so ends this loop.
      while (this.#neighboursCounted <= neighbours.length) {
        this.#redraw();
        const pauseMs = this.#neighboursCounted === 0 ? HOLE_OPENING_MS : COUNTING_MS;
        await wait(pauseMs, signal);
        if (thisCount !== this.#latestCount) {
          return;
        }
        this.#neighboursCounted += 1;
      }

      this.#neighboursCounted = ALL;
      this.#redraw();
      if (deservesSparks(this.#game, view.winner)) {
        celebrate();
      }
    } catch (error) {
      report(error);
    }
  }

  #scene() {
    const { view } = this.#game;
    const holesNeighbours = view.over ? view.circles[view.hole].neighbours : [];
    return {
      pointed: view.over ? null : this.#pointed,
      tapped: this.#tapped,
      scored: holesNeighbours.slice(0, this.#neighboursCounted),
      isCounting: this.isCounting,
    };
  }

  #drawLinks({ pointed, scored }) {
    const { hole } = this.#game.view;
    for (const { ends, path } of this.#links) {
      const isScored = ends.includes(hole) && ends.some((end) => scored.includes(end));
      path.classList.toggle("near", ends.includes(pointed));
      path.classList.toggle("scored", isScored);
    }
  }

  /** A circle's button, which a mouse, a finger or the keyboard can point at and press. */
  #makeButton(index, name, centre) {
    const button = html("button", { "data-name": name, "--x": centre.x, "--y": centre.y });
    let wasPressedByFinger = false;

    button.addEventListener("pointerenter", (event) => {
      if (event.pointerType === "mouse") {
        this.#pointAt(index);
      }
    });
    button.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") {
        this.#pointAt(null);
      }
    });
    button.addEventListener("focus", () => {
      // Only the keyboard's focus points. A click or a tap gives the focus too.
      if (button.matches(":focus-visible")) {
        this.#pointAt(index);
      }
    });
    button.addEventListener("blur", () => {
      if (this.#pointed === index) {
        this.#pointAt(null);
      }
    });
    button.addEventListener("pointerdown", (event) => {
      wasPressedByFinger = event.pointerType !== "mouse";
    });
    button.addEventListener("click", (event) => {
      const isTap = wasPressedByFinger && !isFromKeyboard(event);
      this.#press(index, isTap);
    });
    return button;
  }

  /** Point at a circle, or with null at none. */
  #pointAt(index) {
    this.#pointed = index;
    if (index !== this.#tapped) {
      this.#tapped = null;
    }
    this.#redraw();
  }

  #press(index, isTap) {
    const isEmpty = this.#game.view.circles[index].owner === null;
    // An answer to the coach does no harm, so one tap is enough for it.
    const needsSecondTap = isTap && this.#tapped !== index && !this.#coach.isAsking;

    if (this.isCounting) {
      this.#neighboursCounted = ALL; // skip to the result
      this.#pointAt(index);
    } else if (needsSecondTap) {
      this.#tapped = index;
      this.#pointAt(index);
    } else if (isEmpty && this.#game.canPlay) {
      this.#pointAt(null);
      this.#choose(index);
    } else {
      this.#pointAt(index);
    }
  }
}

/** A line between each pair of circles that touch, with the indices of its ends. */
function makeLinks(circles, centres) {
  const links = [];
  for (const [from, circle] of circles.entries()) {
    const laterNeighbours = circle.neighbours.filter((to) => to > from); // so each pair comes once
    for (const to of laterNeighbours) {
      const start = centres[from];
      const end = centres[to];
      const path = svg("path", { d: `M${start.x},${start.y}L${end.x},${end.y}` });
      links.push({ ends: [from, to], path });
    }
  }
  return links;
}

/** Whether there is a winner to cheer. A bot that has beaten a person is not one. */
function deservesSparks(game, winner) {
  if (winner === null) {
    return false;
  }
  return game.seats[winner].id === PERSON || !game.hasPerson;
}
