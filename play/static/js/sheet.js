// Blank boards for playing on paper. This is the script of sheet.html.

import { ask, onStall } from "./api.js";
import { find, html, svg } from "./dom.js";
import { RADIUS, USUAL_ROWS, boardHeight, circleCentre, highestNumber } from "./triangle.js";

const MOST_ROWS_OF_SMALL_BOARD = 6;
const SMALL_BOARDS_PER_PAGE = 6;
const LARGE_BOARDS_PER_PAGE = 2;
const MARGIN = 0.05; // round a board, so that the outer circles' strokes are not cut off

const rowsMenu = find("select");

drawPage(USUAL_ROWS);
onStall((isStalled) => {
  find("#offline").hidden = !isStalled;
});
find("button").onclick = () => print();
rowsMenu.onchange = () => drawPage(Number(rowsMenu.value));

const options = await ask("options");
rowsMenu.replaceChildren(...options.pencil.rows.map(drawMenuItem));

function drawMenuItem(rows) {
  const item = new Option(rows, rows);
  item.selected = rows === USUAL_ROWS;
  return item;
}

/** Fill the page with as many boards of this size as fit. */
function drawPage(rows) {
  const isLarge = rows > MOST_ROWS_OF_SMALL_BOARD;
  const count = isLarge ? LARGE_BOARDS_PER_PAGE : SMALL_BOARDS_PER_PAGE;
  const figures = Array.from({ length: count }, () => drawFigure(rows));
  find("main").classList.toggle("large", isLarge);
  find("main").replaceChildren(...figures);
}

/** A blank board, over a line for each player. */
function drawFigure(rows) {
  const caption = html("figcaption", {}, drawTally(rows, "first"), drawTally(rows, "second"));
  return html("figure", {}, drawBoard(rows), caption);
}

function drawBoard(rows) {
  const circles = [];
  for (let row = 0; row < rows; row += 1) {
    for (let place = 0; place <= row; place += 1) {
      const centre = circleCentre(rows, row, place);
      circles.push(svg("circle", { cx: centre.x, cy: centre.y, r: RADIUS }));
    }
  }

  const width = rows + 2 * MARGIN;
  const height = boardHeight(rows) + 2 * MARGIN;
  const attributes = {
    viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
    role: "img",
    "aria-label": `A blank board of ${rows} rows`,
  };
  return svg("svg", attributes, circles);
}

/** A player's line: a blank for the name, the numbers to cross off, and a blank for the sum. */
function drawTally(rows, seatClass) {
  const numbers = html("b");
  for (let number = 1; number <= highestNumber(rows); number += 1) {
    numbers.append(html("span", {}, number));
  }
  return html("p", { class: seatClass }, html("i", {}, "Name"), numbers, html("i", {}, "Sum"));
}
