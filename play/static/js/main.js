// Where the page starts: it opens a game, and wires up the controls.
//
// To follow a move, read on in this order:
//   lobby.js                  chooses which game is on the screen
//   screen.js                 joins that game to a table and a coach
//   game.js                   holds the moves, asks the server (api.js), and saves (store.js)
//   pencil.js, solitaire.js   the tables, which draw the server's view and take the player's choice
//   coach.js                  gives tips and hints; puzzle.js, review.js and explanation.js are
//                             its variants

import { ask, onStall } from "./api.js";
import { wireButtons } from "./buttons.js";
import { find, findAll } from "./dom.js";
import { handleKey } from "./keys.js";
import { Lobby } from "./lobby.js";
import { clearNotice, report, showStall } from "./notices.js";
import { showWhatIsPreparing } from "./preparing.js";
import { clearLink, hasLink, readFile, readLink } from "./sharing.js";
import { readSetting, saveSetting } from "./storage.js";

const COACH_SETTING = "coach";

onStall(showStall);
showWhatIsPreparing().catch(report);
const lobby = new Lobby(await ask("options"));

// These need no game, and the coach reads its switch as soon as there is one.
find("#coach-on").checked = readSetting(COACH_SETTING) !== false;
find("#notice button").onclick = clearNotice;
for (const button of findAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}

await openFromAddress();

// These act on the game on the screen.
wireButtons(lobby);
find("#coach-on").onchange = switchCoach;
find("#file").onchange = openChosenFile;
find("#paste-link").onsubmit = openPastedLink;
addEventListener("hashchange", openFromAddress);
addEventListener("keydown", (event) => handleKey(event, lobby.screen?.table?.buttons ?? []));

/** Open the link in the address, if there is one that works, and otherwise the last game. */
async function openFromAddress() {
  let failure = null;
  try {
    if (hasLink()) {
      await lobby.openShared(readLink(location.hash));
    }
  } catch (error) {
    failure = error;
    clearLink();
  }

  if (!lobby.screen) {
    await lobby.goTo().catch(report);
  }
  // Last, since a new screen clears any notice.
  if (failure) {
    report(failure);
  }
}

function switchCoach(event) {
  saveSetting(COACH_SETTING, event.target.checked);
  lobby.screen.coach.reset();
}

async function openChosenFile(event) {
  const input = event.target;
  const file = input.files[0];
  input.value = ""; // or choosing the same file again would not count as a change
  find("#games").close();
  if (!file) {
    return;
  }

  try {
    const record = await readFile(file);
    await lobby.openShared(record);
  } catch (error) {
    report(error);
  }
}

async function openPastedLink(event) {
  event.preventDefault();
  const field = find("input", event.target);
  try {
    await lobby.openShared(readLink(field.value));
    field.value = "";
    find("#games").close();
  } catch (error) {
    find("#games .error").textContent = error.message;
  }
}
