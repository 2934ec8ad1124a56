// The "My games" dialog, which lists the saved games and the recently deleted ones.

import { ask } from "./api.js";
import { find, html } from "./dom.js";
import { isRepeatClick } from "./double-clicks.js";
import { report } from "./notices.js";
import { seatsFor } from "./players.js";
import { deleteGame, deletedGames, restoreGame, savedGames } from "./store.js";
import { standingOf, titleOf } from "./summaries.js";

const TIME_FORMAT = { dateStyle: "medium", timeStyle: "short" };

/** Fill the dialog from the store, and open it. */
export function showLibrary(lobby) {
  const deletedRows = drawRows(deletedGames(), lobby);
  const keptRows = drawRows(savedGames(), lobby);
  find("#kept").replaceChildren(...keptRows);
  find("#deleted ul").replaceChildren(...deletedRows);
  find("#deleted").hidden = deletedRows.length === 0;
  find("#games").showModal();
}

/** A row for each game of a kind that this server knows. */
function drawRows(games, lobby) {
  const known = games.filter((saved) => Object.hasOwn(lobby.options, saved.game));
  return known.map((saved) => drawRow(saved, lobby));
}

function drawRow(saved, lobby) {
  const seats = seatsFor(lobby.options, saved, saved.players);
  const title = titleOf(lobby.options, saved, seats);

  const opener = html("button", { class: "saved" }, html("b", {}, title), drawNote(saved, seats));
  opener.onclick = () => {
    find("#games").close();
    lobby.openSaved(saved).catch(report);
  };

  const isOpenNow = saved.id === lobby.ownGame.slot.id && !saved.deleted;
  if (isOpenNow) {
    return html("li", {}, opener, html("small", {}, "Open now"));
  }
  return html("li", {}, opener, drawDeleteButton(saved, title, opener));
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
function drawDeleteButton(saved, title, opener) {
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
    if (isDeleted) {
      restoreGame(saved.id);
    } else {
      deleteGame(saved.id);
    }
    isDeleted = !isDeleted;
    showState();
  };
  showState();
  return button;
}
