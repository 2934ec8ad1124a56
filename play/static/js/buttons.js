// What each of the page's buttons does. screen.js decides when each is offered.

import { find, html } from "./dom.js";
import { DoubleClickGuard } from "./double-clicks.js";
import { REDO, UNDO } from "./game.js";
import { showLibrary } from "./library.js";
import { report } from "./notices.js";
import { setUpPencil, setUpPuzzle, setUpSolitaire, setUpWatching } from "./setup.js";
import { downloadFile, shareLink } from "./sharing.js";
import { tipsFor } from "./tips.js";

// A double click on these counts twice. The others often put a different button under the pointer.
const REPEATABLE_IDS = ["undo", "redo"];

/** Make each button act on the lobby's game, and report whatever goes wrong. */
export function wireButtons(lobby) {
  const guard = new DoubleClickGuard(find("aside"));

  for (const [id, action] of Object.entries(actionsById(lobby))) {
    const button = find(`#${id}`);
    button.onclick = async () => {
      if (button.getAttribute("aria-disabled") === "true") {
        return;
      }
      if (!REPEATABLE_IDS.includes(id)) {
        guard.noteAction();
      }
      button.closest(":popover-open")?.hidePopover();
      try {
        await action();
      } catch (error) {
        report(error);
      }
    };
  }
}

function actionsById(lobby) {
  return {
    // In the header
    "to-pencil": () => lobby.goTo("pencil"),
    "to-solitaire": () => lobby.goTo("solitaire"),
    "show-puzzles": () => setUpPuzzle(lobby),
    "show-rules": () => showRules(lobby.game),
    "show-games": () => showLibrary(lobby),

    // The tools
    undo: () => lobby.game.step(UNDO),
    redo: () => lobby.game.step(REDO),
    hint: () => lobby.screen.coach.hint(),
    new: () => setUpSameKind(lobby),

    // In the coach's panel
    why: () => lobby.explain(lobby.screen.coach.moment),
    review: () => lobby.review(),
    again: () => lobby.restart(),
    swap: () => lobby.restart(lobby.game.players.toReversed()),
    "new-deal": () => lobby.newDeal(),
    "next-puzzle": () => lobby.startPuzzle(lobby.game.kind, lobby.game.puzzle),
    "retry-puzzle": () => lobby.game.seek(lobby.game.firstPly),
    retry: () => lobby.tryFrom(lobby.game.ply),
    pause: () => lobby.game.seek(lobby.game.ply, { paused: !lobby.game.paused }),
    leave: () => lobby.leaveCopy(),
    winnable: () => lobby.screen.coach.checkWinnable(),
    "go-back": () => lobby.tryFrom(lobby.screen.coach.lastWinnablePly),

    // In "This game"
    watch: () => setUpWatching(lobby),
    restart: () => lobby.restart(),
    recount: () => lobby.screen.table.countRoundHole(),
    share: () => shareLink(lobby.game.recordToShare),
    download: () => downloadFile(lobby.game.recordToShare),

    // In "My games"
    "open-file": () => find("#file").click(),
  };
}

function setUpSameKind(lobby) {
  if (lobby.game.kind === "pencil") {
    setUpPencil(lobby);
  } else {
    setUpSolitaire(lobby);
  }
}

function showRules(game) {
  const items = tipsFor(game.base).map((tip) => html("li", {}, tip));
  find("#tips").replaceChildren(...items);
  find("#rules").showModal();
}
