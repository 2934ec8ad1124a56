// The "My games" dialog, which lists the saved games, the shelved ones and the deleted ones.

import { ask } from "./api.js";
import { find, html } from "./dom.js";
import { isRepeatClick } from "./double-clicks.js";
import { report } from "./notices.js";
import { seatsFor } from "./players.js";
import { browserStorage } from "./storage.js";
import { deleteGame, deletedGames, eraseGame, restoreGame, savedGames } from "./store.js";
import { standingOf, titleOf } from "./summaries.js";

const TIME_FORMAT = { dateStyle: "medium", timeStyle: "short" };
const IS_KEEPING = "Every move is saved in this browser.";
const IS_NOT_KEEPING =
  "This browser is not keeping your moves: they will be gone when you close or reload the page. " +
  "Use “Save a file” for any game that you want.";
const CHANGED_ELSEWHERE = "That game has changed in another tab. This list is up to date now.";

/** Fill the dialog from the store, and open it. */
export function showLibrary(lobby) {
  drawLibrary(lobby);
  find("#games").showModal();
}

function drawLibrary(lobby, complaint = "") {
  const saved = knownGames(savedGames(), lobby);
  const deleted = knownGames(deletedGames(), lobby);
  const kept = saved.filter((game) => !game.shelved);
  const shelved = saved.filter((game) => game.shelved);

  find("#keeping").textContent = browserStorage.isKeeping ? IS_KEEPING : IS_NOT_KEEPING;
  find("#games .error").textContent = complaint;
  find("#kept").replaceChildren(...kept.map((game) => drawRow(game, lobby)));
  drawSection(find("#shelved"), shelved, lobby);
  drawSection(find("#deleted"), deleted, lobby);
  find("#erase").onclick = () => eraseDeleted(lobby);
}

/** The games of a kind that this server knows. */
function knownGames(games, lobby) {
  return games.filter((saved) => Object.hasOwn(lobby.options, saved.game));
}

function drawSection(section, games, lobby) {
  find("ul", section).replaceChildren(...games.map((game) => drawRow(game, lobby)));
  section.hidden = games.length === 0;
}

/** Erase the deleted games, if the player agrees. One that is deleted meanwhile is kept. */
function eraseDeleted(lobby) {
  const games = knownGames(deletedGames(), lobby);
  const count = games.length === 1 ? "1 deleted game" : `${games.length} deleted games`;
  if (confirm(`Erase ${count} for good? This cannot be undone.`)) {
    for (const game of games) {
      eraseGame(game.id);
    }
    drawLibrary(lobby);
    find("#games .primary").focus();
  }
}

function drawRow(saved, lobby) {
  const seats = seatsFor(lobby.options, saved, saved.players);
  const title = titleOf(lobby.options, saved, seats);

  const opener = html("button", { class: "saved" }, html("b", {}, title), drawNote(saved, seats));
  opener.onclick = () => {
    find("#games").close();
    lobby.openSaved(saved).catch(report);
  };

  const isOpenNow = saved.id === lobby.ownGame?.slot.id && !saved.deleted;
  if (isOpenNow) {
    return html("li", {}, opener, html("small", {}, "Open now"));
  }
  return html("li", {}, opener, drawDeleteButton(saved, title, opener, lobby));
}

/** The small print of a row: how the game stands, and when it was last played. */
function drawNote(saved, seats) {
  const when = new Date(saved.time).toLocaleString([], TIME_FORMAT);
  const note = html("small");

  function write(standing) {
    note.textContent = `${standing} · ${when}`;
  }

  if (saved.over && !saved.ending) {
    // The first release did not store how a game ended, but its view has the same fields.
    write("Finished");
    ask("view", { record: saved }).then(
      (view) => write(standingOf({ ...saved, ending: view }, seats)),
      () => {}, // "Finished" will do
    );
  } else {
    write(standingOf(saved, seats));
  }
  return note;
}

/**
 * A button that deletes a game, or restores it, and disables its `opener` to match.
 *
 * A deleted game keeps its row, so that nothing moves under the pointer.
 */
function drawDeleteButton(saved, title, opener, lobby) {
  const button = html("button", { class: "quiet", title });
  let isDeleted = Boolean(saved.deleted);

  function showState() {
    opener.disabled = isDeleted;
    button.textContent = isDeleted ? "Restore" : "Delete";
  }

  button.onclick = (event) => {
    if (isRepeatClick(event)) {
      return;
    }
    const id = isDeleted ? restoreGame(saved.id) : deleteGame(saved.id);
    if (id === null) {
      drawLibrary(lobby, CHANGED_ELSEWHERE);
      return;
    }
    saved.id = id;
    isDeleted = !isDeleted;
    showState();
  };
  showState();
  return button;
}
