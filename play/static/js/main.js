// Choosing which game is on the screen, and wiring the buttons and keys to it.

import { ask } from "./api.js";
import { find, findAll, html, notify, report } from "./dom.js";
import { steer } from "./keys.js";
import { showLibrary } from "./library.js";
import { PERSON, playersOf } from "./players.js";
import { Screen } from "./screen.js";
import { setUpPencil, setUpSolitaire, setUpWatching } from "./setup.js";
import { clearLink, download, hasLink, readFile, readLink, shareLink } from "./sharing.js";
import { Slot, forget, lastGame, remember, savedGames, setting } from "./store.js";
import { TIPS } from "./tips.js";

const options = await ask("options");
const FIRST_GAMES = {
  pencil: [{ game: "pencil", rules: { rows: 6 } }, [PERSON, options.pencil.bots[0].id]],
  solitaire: [{ game: "solitaire", rules: { hidden: false, wrap: true }, winnable: true }, [PERSON]],
};
let screen = null;
let choices = 0; // of several games asked for in a hurry, only the last is shown

function show(saved, slot, paused) {
  choices += 1;
  screen?.close();
  screen = new Screen(options, saved, slot, paused);
}

/** The server's checked copy of a record, or null if another game has been chosen meanwhile. */
async function fetchRecord(route, body, signal) {
  const choice = ++choices;
  const { record } = await ask(route, body, signal);
  return choice === choices ? record : null;
}

async function start(request, players, signal) {
  const record = await fetchRecord("new", request, signal);
  if (!record) return;
  const { slot, line, opening } = screen?.game ?? {};
  const untouched = slot && !slot.taken && !line.length && opening.game === record.game && !opening.start.board;
  if (untouched) forget(slot.id);
  show({ record, players }, new Slot());
}

async function resume(saved) {
  const record = await fetchRecord("view", { record: saved });
  const players = playersOf(saved.game, saved.players);
  if (record) show({ record, players, undone: saved.undone }, new Slot(saved), !players.includes(PERSON));
}

/** A game from a link or a file joins the saved ones, and replaces none. */
async function adopt(stranger) {
  const record = await fetchRecord("view", { record: stranger });
  if (!record) return;
  const players = playersOf(record.game, stranger.players);
  const essence = (game) => JSON.stringify([game.rules, game.start, game.moves, game.players]);
  const twin = savedGames().find((saved) => essence(saved) === essence({ ...record, players }));
  show({ record, players, undone: twin?.undone }, new Slot(twin), !players.includes(PERSON));
}

async function goTo(kind) {
  choices += 1;
  if (screen?.game.slot && screen.game.kind === kind) return;
  const saved = lastGame(kind);
  try {
    if (saved) return await resume(saved);
  } catch (error) {
    report(error); // the game that will not open stays in the list
  }
  return start(...FIRST_GAMES[kind ?? "pencil"]);
}

async function followLink() {
  if (!hasLink()) return;
  try {
    await adopt(readLink());
  } catch (error) {
    report(error);
  }
  clearLink();
}

function watch(bot) {
  const record = { ...screen.game.opening, moves: [] };
  show({ record, players: [bot] }, null);
  find("#stage").scrollIntoView({ block: "nearest" });
}

function playAgain() {
  const { game, rules } = screen.game.opening;
  return start({ game, rules, ...(rules.wrap && { winnable: true }) }, screen.game.players);
}

const ACTIONS = {
  "to-pencil": () => goTo("pencil"),
  "to-solitaire": () => goTo("solitaire"),
  "show-rules": () => find("#rules").showModal(),
  "show-games": () => showLibrary(options, screen.game.slot?.id, (saved) => resume(saved).catch(report)),
  "open-file": () => find("#file").click(),
  new: () => (screen.game.kind === "pencil" ? setUpPencil : setUpSolitaire)(options, start),
  again: playAgain,
  undo: () => screen.game.step(-1),
  redo: () => screen.game.step(1),
  pause: () => screen.game.seek(screen.game.count, !screen.game.paused),
  recount: () => screen.table.count(),
  hint: () => screen.coach.hint(),
  review: () => screen.coach.review(),
  winnable: () => screen.coach.winnable(),
  watch: () => setUpWatching(options, screen.game.opening.rules, watch),
  "stop-watching": () => goTo("solitaire"),
  share: () => shareLink(screen.game.record),
  download: () => download(screen.game.record),
};

function onKey(event) {
  if (find("dialog[open]") || event.altKey) return;
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  const id = command ? { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key] : key === "?" && "hint";
  if (id) find(`#${id}`).click();
  if (id || (!command && steer(screen.table?.buttons ?? [], event.key))) event.preventDefault();
}

find("#coach-on").checked = setting("coach") !== false;
find("#notice button").onclick = () => notify("");
for (const button of findAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
for (const [kind, tips] of Object.entries(TIPS)) {
  find(`#rules [data-game=${kind}] [data-tips]`).append(...tips.map((tip) => html("li", {}, tip)));
}

await followLink();
if (!screen) await goTo().catch(report);

for (const [id, action] of Object.entries(ACTIONS)) {
  const button = find(`#${id}`);
  button.onclick = async () => {
    try {
      if (button.getAttribute("aria-disabled") !== "true") await action();
    } catch (error) {
      report(error);
    }
  };
}
find("#coach-on").onchange = ({ target }) => {
  remember("coach", target.checked);
  screen.coach.reset();
};
find("#file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  find("#games").close();
  if (file) readFile(file).then(adopt).catch(report);
};
addEventListener("hashchange", followLink);
addEventListener("keydown", onKey);
