// The dialogs that start a game.

import { find, findAll, html } from "./dom.js";
import { PERSON, botsFor } from "./players.js";

const USUAL_ROWS = 6;

/** Fill a group of radio buttons, keeping the choice if it is still there. */
function offer(form, name, choices, fallback = choices[0].value) {
  const group = find(`[data-list=${name}]`, form);
  const before = find(":checked", group)?.value;
  const chosen = choices.some(({ value }) => value === before) ? before : fallback;
  const labels = choices.map(({ value, title, about }) => {
    const input = html("input", { type: "radio", name, value });
    input.checked = value === chosen;
    return html("label", {}, input, html("b", {}, title), html("small", {}, about));
  });
  group.replaceChildren(find("legend", group), ...labels);
}

const offerBots = (form, bots) =>
  offer(form, "bot", bots.map((bot) => ({ value: bot.id, title: bot.name, about: bot.about })));

/** Open a dialog. It closes once `submit` succeeds, and otherwise says why not, keeping what was typed. */
function run(dialog, submit, adjust = () => {}) {
  const form = find("form", dialog);
  const requests = new AbortController();
  const complain = (text) => find(".error", form)?.replaceChildren(text);
  form.onchange = (event) => {
    adjust(event?.target.name);
    for (const group of findAll("[data-when]", form)) {
      const [name, value] = group.dataset.when.split("=");
      group.hidden = group.disabled = form.elements[name].value !== value;
    }
  };
  // Not on change, which fires as a button is pressed and would move it from under the pointer.
  form.oninput = () => complain("");
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(new FormData(form)), requests.signal);
      dialog.close();
    } catch (error) {
      if (error.name !== "AbortError") complain(error.message);
    }
  };
  dialog.onclose = () => dialog.open || requests.abort();
  form.onchange();
  form.oninput();
  dialog.showModal();
}

export function setUpPencil(options, start) {
  const form = find("#pencil-setup form");
  const sizes = options.pencil.rows.map((rows) => ({
    value: String(rows),
    title: rows,
    about: `up to ${Math.floor((rows * (rows + 1)) / 4)}`,
  }));
  offer(form, "rows", sizes, String(USUAL_ROWS));
  const adjust = (changed) => {
    if (changed && changed !== "rows") return;
    const bots = botsFor(options, "pencil", { rows: Number(form.elements.rows.value) });
    offerBots(form, bots);
    for (const select of findAll("select", form)) {
      const before = select.value || "heuristic";
      select.replaceChildren(...bots.map((bot) => new Option(bot.name, bot.id, false, bot.id === before)));
    }
  };
  const submit = ({ who, rows, seat, bot, first, second }, signal) => {
    const against = seat === "first" ? [PERSON, bot] : [bot, PERSON];
    const players = { bot: against, people: [PERSON, PERSON], bots: [first, second] }[who];
    return start({ game: "pencil", rules: { rows: Number(rows) } }, players, signal);
  };
  run(find("#pencil-setup"), submit, adjust);
}

export function setUpSolitaire(options, start) {
  const { elements } = find("#solitaire-setup form");
  const adjust = () => {
    const winnable = find("#solitaire-setup [value=winnable]");
    winnable.disabled = elements.nowrap.checked;
    if (winnable.disabled && winnable.checked) elements.from.value = "random";
  };
  const submit = ({ from, deal, board, hidden, nowrap }, signal) => {
    const source = { winnable: { winnable: true }, deal: { deal: deal?.replace(/[\s,]/g, "") }, board: { board } }[from];
    return start({ game: "solitaire", rules: { hidden: Boolean(hidden), wrap: !nowrap }, ...source }, [PERSON], signal);
  };
  run(find("#solitaire-setup"), submit, adjust);
}

export function setUpWatching(options, rules, watch) {
  offerBots(find("#watch-setup form"), botsFor(options, "solitaire", rules));
  run(find("#watch-setup"), ({ bot }) => watch(bot));
}
