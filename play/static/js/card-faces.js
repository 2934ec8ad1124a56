// Playing cards, drawn in SVG. The origin is the card's centre, and y runs downwards.
// The suits' shapes are in index.html, and the colours in css/solitaire.css.

import { FACE_DOWN, isKnownSuit, isRed, rankLabel } from "./cards.js";
import { svg } from "./dom.js";

const VIEW_BOX = "-38 -53 76 106";
const PAPER = { x: -37.5, y: -52.5, width: 75, height: 105, rx: 7 };

const BACK = { x: -33, y: -48, width: 66, height: 96, rx: 4 };
const LATTICE_XS = [-18, -6, 6, 18];
const LATTICE_YS = [-30, -15, 0, 15, 30];
const LATTICE_SCALE = 0.62;

const CORNER_RANK = { x: -26, y: -32 };
const CORNER_SUIT = { x: -27, y: -23, scale: 0.44 };
const SQUEEZED = { textLength: 20, lengthAdjust: "spacingAndGlyphs" }; // to fit "10" in a corner
const ACE_SUIT = { x: 0, y: 0, scale: 1.7 };
const EMBLEM_SUIT = { x: 8, y: 22, scale: 2 };

const COURT_FRAME = { x: -15, y: -36, width: 30, height: 72, rx: 3 };
const COURT_LETTER = { y: 8 };
const COURT_SUIT = { x: 0, y: 23, scale: 0.75 };
const CROWNS = {
  J: "M-9-15v-7q9-12 18 0v7z",
  Q: "M-9-15l-3-12 6 5 2-8 4 6 4-6 2 8 6-5-3 12z",
  K: "M-10-15l-2-14 7 7 5-9 5 9 7-7-2 14z",
};

// The heights of a number card's pips, from -1 at the top to 1 at the bottom.
// `pairs` have a pip on either side, and `singles` one in the middle.
const PIP_HEIGHTS = {
  2: { pairs: [], singles: [-1, 1] },
  3: { pairs: [], singles: [-1, 0, 1] },
  4: { pairs: [-1, 1], singles: [] },
  5: { pairs: [-1, 1], singles: [0] },
  6: { pairs: [-1, 0, 1], singles: [] },
  7: { pairs: [-1, 0, 1], singles: [-0.5] },
  8: { pairs: [-1, 0, 1], singles: [-0.5, 0.5] },
  9: { pairs: [-1, -1 / 3, 1 / 3, 1], singles: [0] },
  T: { pairs: [-1, -1 / 3, 1 / 3, 1], singles: [-2 / 3, 2 / 3] },
};
const PIP_SIDE_X = 9.5;
const PIP_BOTTOM_Y = 28;
const PIP_SCALE = 0.6;

/** Draw a card, face up or face down, with any further attributes for its <svg>. */
export function drawCard(card, extraAttributes = {}) {
  const attributes = {
    class: isRed(card) ? "card red" : "card",
    viewBox: VIEW_BOX,
    "aria-hidden": true,
    ...extraAttributes,
  };
  const paper = svg("rect", { class: "paper", ...PAPER });
  const print = card === FACE_DOWN ? drawBack() : drawFront(card);
  return svg("svg", attributes, paper, print);
}

function drawBack() {
  const lattice = svg("g", { class: "lattice" });
  for (const y of LATTICE_YS) {
    for (const x of LATTICE_XS) {
      lattice.append(drawSuit("D", { x, y, scale: LATTICE_SCALE }));
    }
  }
  return [svg("rect", { class: "back", ...BACK }), lattice];
}

function drawFront(card) {
  const [rank, suit] = card;
  return [
    svg("g", { transform: "rotate(0)", class: "corner" }, drawCorner(rank, suit)),
    svg("g", { transform: "rotate(180)", class: "far corner" }, drawCorner(rank, suit)),
    svg("g", { class: "pips" }, drawMiddle(rank, suit)),
    // Small cards show this one large suit in place of the pips.
    svg("g", { class: "emblem" }, drawSuit(suit, EMBLEM_SUIT)),
  ];
}

function drawCorner(rank, suit) {
  const fit = rank === "T" ? SQUEEZED : {};
  const text = svg("text", { ...CORNER_RANK, ...fit }, rankLabel(rank));
  return [text, drawSuit(suit, CORNER_SUIT)];
}

function drawMiddle(rank, suit) {
  if (rank in PIP_HEIGHTS) {
    return drawPips(rank, suit);
  }
  if (rank in CROWNS) {
    return drawCourt(rank, suit);
  }
  return [drawSuit(suit, ACE_SUIT)];
}

function drawPips(rank, suit) {
  const { pairs, singles } = PIP_HEIGHTS[rank];
  const pips = [];
  for (const height of pairs) {
    pips.push(drawPip(suit, -PIP_SIDE_X, height));
    pips.push(drawPip(suit, PIP_SIDE_X, height));
  }
  for (const height of singles) {
    pips.push(drawPip(suit, 0, height));
  }
  return pips;
}

function drawPip(suit, x, height) {
  const scale = height > 0 ? -PIP_SCALE : PIP_SCALE; // those in the lower half are upside down
  return drawSuit(suit, { x, y: PIP_BOTTOM_Y * height, scale });
}

function drawCourt(rank, suit) {
  return [
    svg("rect", { class: "court", ...COURT_FRAME }),
    svg("path", { class: "crown", d: CROWNS[rank] }),
    svg("text", COURT_LETTER, rank),
    drawSuit(suit, COURT_SUIT),
  ];
}

/** A suit's shape at a place and size, or null if the suit is not known. */
function drawSuit(suit, { x, y, scale }) {
  if (!isKnownSuit(suit)) {
    return null;
  }
  return svg("use", { href: `#suit-${suit}`, transform: `translate(${x} ${y}) scale(${scale})` });
}
