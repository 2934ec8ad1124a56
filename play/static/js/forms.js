// Running a dialog that holds a form. Each remembers what was chosen in it last time.
//
// What the player has chosen is kept as wishes: a value for each field's name. A wish outlasts a
// spell in which it is not on offer, as when a bot cannot play on the size of board that is chosen.

import { find, findAll, html } from "./dom.js";
import { isRepeatClick } from "./double-clicks.js";
import { isAbort } from "./notices.js";
import { readSetting, saveSetting } from "./storage.js";

/** What a form's `submit` returns if there is a further step to take in the dialog. */
export const KEEP_OPEN = Symbol("keep the dialog open");

/**
 * Fill a group of radio buttons, keeping the choice if it is still there.
 *
 * @param {HTMLFormElement} form
 * @param {string} name - That of the buttons, and the `data-list` of their fieldset.
 * @param {{value: string, title: string, about: string}[]} choices
 * @param {string} [fallback] - The value to choose otherwise. By default, the first.
 */
export function offerChoices(form, name, choices, fallback = choices[0].value) {
  const group = find(`[data-list=${name}]`, form);
  const previous = find(":checked", group)?.value;
  const isStillOffered = choices.some((choice) => choice.value === previous);
  const chosen = isStillOffered ? previous : fallback;

  const labels = choices.map(({ value, title, about }) => {
    const input = html("input", { type: "radio", name, value });
    input.checked = value === chosen;
    return html("label", {}, input, html("b", {}, title), html("small", {}, about));
  });
  group.replaceChildren(find("legend", group), ...labels);
}

/**
 * Open a dialog. It closes once `submit` succeeds, and otherwise says what went wrong.
 *
 * @param {HTMLDialogElement} dialog - Its id names the setting that holds its wishes.
 * @param {object} how
 * @param {Function} how.submit - Given the fields' values, and a signal that is aborted if the
 *   dialog closes. It may be async, and may return KEEP_OPEN.
 * @param {Function} [how.adjust] - Suits the choices on offer to one another. It is given the name
 *   of the field that has changed, or null when the dialog opens.
 * @param {object} [how.defaults] - The wishes of a player who has made none.
 */
export function openForm(dialog, { submit, adjust = () => {}, defaults = {} }) {
  const form = find("form", dialog);
  const wishes = { ...defaults, ...readSetting(dialog.id) };
  const requests = new AbortController();
  let latestSubmission = null;

  function refresh(changedName) {
    showError(form, "");
    grantWishes(form, wishes); // for `adjust` to go by
    adjust(changedName);
    grantWishes(form, wishes); // among the choices that it has just offered
    showGroupsThatApply(form);
  }

  // Handlers are assigned, and not added, so that they replace those of the last opening.
  // Not `onchange`, which fires as a button is pressed and would move it from under the pointer.
  form.oninput = (event) => {
    noteWish(event.target, wishes);
    refresh(event.target.name);
  };

  find(".primary", form).onclick = (event) => {
    // The second half of a double click would accept a pasted board unseen.
    if (isRepeatClick(event)) {
      event.preventDefault();
    }
  };

  form.onsubmit = async (event) => {
    event.preventDefault();
    latestSubmission = event;
    try {
      const values = Object.fromEntries(new FormData(form));
      const outcome = await submit(values, requests.signal);
      // Only the last press may close the dialog, since closing cancels its request.
      if (outcome !== KEEP_OPEN && event === latestSubmission) {
        saveSetting(dialog.id, wishes);
        dialog.close();
      }
    } catch (error) {
      if (!isAbort(error)) {
        showError(form, error.message);
      }
      // The message has taken some of the field's room.
      find(".field :enabled", form)?.scrollIntoView({ block: "nearest" });
    }
  };

  dialog.onclose = () => {
    // This event comes late, so it may be for an earlier opening.
    if (!dialog.open) {
      requests.abort();
    }
  };

  refresh(null);
  dialog.showModal();
  find("input:checked", form).focus();
}

function showError(form, text) {
  find(".error", form).replaceChildren(text);
}

/** Keep a field's value among the wishes, unless it is a pasted board. */
function noteWish(field, wishes) {
  if (field.type === "checkbox") {
    wishes[field.name] = field.checked;
  } else if (field.type !== "textarea") {
    wishes[field.name] = field.value;
  }
}

/** Set each field as the player last wished it, where that choice is on offer. */
function grantWishes(form, wishes) {
  for (const field of form.elements) {
    const wish = wishes[field.name];
    if (wish !== undefined && !field.disabled) {
      grantWish(field, wish);
    }
  }
}

function grantWish(field, wish) {
  if (field.type === "checkbox") {
    field.checked = wish;
  } else if (field.type === "radio") {
    if (field.value === wish) {
      field.checked = true;
    }
  } else if (field.value !== wish && canHold(field, wish)) {
    field.value = wish;
  }
}

/** Whether a field can be given a value. A text field can hold any, but a menu only its own. */
function canHold(field, value) {
  if (!field.options) {
    return true;
  }
  return [...field.options].some((option) => option.value === value);
}

/** Show each fieldset with `data-when="NAME=VALUE"` only while that field has that value. */
function showGroupsThatApply(form) {
  for (const group of findAll("[data-when]", form)) {
    const [name, value] = group.dataset.when.split("=");
    const applies = form.elements[name].value === value;
    group.disabled = !applies; // so that its fields are neither required nor submitted
    group.hidden = !applies;
  }
}
