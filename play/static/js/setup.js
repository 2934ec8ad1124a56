// The four dialogs that start a game: what each offers, and what it asks the lobby for.
// Their fields are in index.html, and forms.js runs them.

import { ask } from "./api.js";
import { cardLabel, isRed } from "./cards.js";
import { find, findAll, html } from "./dom.js";
import { KEEP_OPEN, offerChoices, openForm } from "./forms.js";
import { placeName } from "./places.js";
import { DEFAULT_BOT, PERSON, botsFor } from "./players.js";
import { USUAL_ROWS, highestNumber } from "./triangle.js";

const ADVANTAGE_UNKNOWN = "It is not known which seat has the advantage on this board.";

// The pencil game

/** Open the dialog for a new pencil game. */
export function setUpPencil(lobby) {
  const dialog = find("#pencil-setup");
  const form = find("form", dialog);
  const sizes = lobby.options.pencil.rows.map((rows) => ({
    value: String(rows),
    title: String(rows),
    about: `up to ${highestNumber(rows)}`,
  }));
  offerChoices(form, "rows", sizes, String(USUAL_ROWS));

  function adjust(changedName) {
    if (!changedName || changedName === "rows") {
      suitFormToRows(form, lobby.options);
    }
  }

  function submit(values, signal) {
    const request = { game: "pencil", rules: { rows: Number(values.rows) } };
    return lobby.start(request, chosenPlayers(values), signal);
  }

  openForm(dialog, { submit, adjust });
}

/** Offer the bots that can play on the chosen board, and say which seat it favours. */
function suitFormToRows(form, options) {
  const rows = Number(form.elements.rows.value);
  const bots = botsFor(options, "pencil", { rows });
  offerBots(form, bots);

  for (const menu of findAll("select", form)) {
    const chosenId = menu.value || DEFAULT_BOT;
    const items = bots.map((bot) => {
      const item = new Option(bot.name, bot.id);
      item.selected = bot.id === chosenId;
      return item;
    });
    menu.replaceChildren(...items);
  }
  find("#first-seat").textContent = options.pencil.first_seat[rows] ?? ADVANTAGE_UNKNOWN;
}

function chosenPlayers(values) {
  if (values.who === "people") {
    return [PERSON, PERSON];
  }
  if (values.who === "bots") {
    return [values.first, values.second];
  }
  if (values.seat === "first") {
    return [PERSON, values.bot];
  }
  return [values.bot, PERSON];
}

// The solitaire

/** Open the dialog for a new solitaire. A pasted board is shown as it was read, before play. */
export function setUpSolitaire(lobby) {
  const dialog = find("#solitaire-setup");
  const form = find("form", dialog);
  let pastedView = null; // the server's view of a pasted board, while the player checks it

  /** Show a pasted board to be checked, or with null, the choices. */
  function showStep(view) {
    pastedView = view;
    const isChecking = view !== null;
    const preview = isChecking ? drawBoardAsRead(view) : [];
    find("#as-read").replaceChildren(...preview);
    find("#solitaire-choices").hidden = isChecking;
    find("#edit-board").hidden = !isChecking;
    find(".body", form).scrollTop = 0;
    find(".primary", form).textContent = isChecking ? "Play" : "Deal";
  }

  function adjust() {
    const winnable = find("[value=winnable]", form);
    winnable.disabled = form.elements.nowrap.checked; // without wrap, no deal can be won
    if (winnable.disabled && winnable.checked) {
      form.elements.from.value = "random";
    }
  }

  async function submit(values, signal) {
    if (pastedView) {
      return lobby.begin({ record: pastedView.record, players: [PERSON] });
    }
    const request = solitaireRequest(values);
    if (values.from === "board") {
      showStep(await ask("new", request, signal));
      return KEEP_OPEN;
    }
    return lobby.start(request, [PERSON], signal);
  }

  find("#edit-board").onclick = () => {
    showStep(null);
    form.elements.board.focus();
  };
  showStep(null);
  openForm(dialog, { submit, adjust, defaults: { from: "winnable" } });
}

function solitaireRequest(values) {
  const rules = { hidden: Boolean(values.hidden), wrap: !values.nowrap };
  const request = { game: "solitaire", rules };
  if (values.from === "winnable") {
    request.winnable = true;
  } else if (values.from === "deal") {
    request.deal = values.deal.replace(/[\s,]/g, ""); // as in "1,000" or "1 000"
  } else if (values.from === "board") {
    request.board = values.board;
  }
  return request;
}

/** The elements that show a pasted board in small, with the server's notes on it. */
function drawBoardAsRead(view) {
  const question = "Is this your table? The top card of each fan is last.";
  const notes = view.notes.map((note) => html("p", {}, note));

  const piles = [drawSmallPile("hole", [view.hole])];
  for (const [fan, cards] of view.fans.entries()) {
    if (cards.length > 0) {
      piles.push(drawSmallPile(placeName(fan), cards));
    }
  }
  return [html("p", { class: "lead" }, question), ...notes, html("ul", {}, piles)];
}

function drawSmallPile(name, cards) {
  const labels = cards.map((card) => {
    const colour = isRed(card) ? "red" : "";
    return html("span", { class: colour }, cardLabel(card));
  });
  return html("li", {}, html("small", {}, name), labels);
}

// Puzzles, and watching a bot

/** Open the dialog for a puzzle, of the same kind as the game on show. */
export function setUpPuzzle(lobby) {
  const dialog = find("#puzzle-setup");
  const { kind } = lobby.game;
  const { task, grades } = lobby.options[kind].puzzles;
  const choices = Object.entries(grades).map(([title, about], index) => {
    const grade = index + 1;
    return { value: String(grade), title, about };
  });

  find("#puzzle-task").textContent = task;
  offerChoices(find("form", dialog), "grade", choices);
  openForm(dialog, {
    submit: (values, signal) => lobby.startPuzzle(kind, Number(values.grade), signal),
  });
}

/** Open the dialog for choosing a bot to play the solitaire on show. */
export function setUpWatching(lobby) {
  const dialog = find("#watch-setup");
  const bots = botsFor(lobby.options, "solitaire", lobby.game.base.rules);
  const form = find("form", dialog);
  offerBots(form, bots);

  const { ply, isOver } = lobby.game;
  const starts = [{ value: "start", title: "From the first card", about: "It deals them again." }];
  if (ply > 0 && !isOver) {
    starts.unshift({ value: "here", title: "From here", about: "It goes on from your last move." });
  }
  offerChoices(form, "start", starts);
  find("[name=start]", form).checked = true; // not one that was only chosen for want of another

  function submit(values) {
    lobby.watch(values.bot, values.start === "here" ? ply : 0);
  }
  openForm(dialog, { submit });
}

function offerBots(form, bots) {
  const choices = bots.map((bot) => ({ value: bot.id, title: bot.name, about: bot.about }));
  offerChoices(form, "bot", choices);
}
