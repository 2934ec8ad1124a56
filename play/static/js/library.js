// The "My games" dialog.

import { find, html } from "./dom.js";
import { describe, seatsFor } from "./players.js";
import { forget, savedGames } from "./store.js";

export function showLibrary(options, currentId, resume) {
  const dialog = find("#games");
  const row = (saved) => {
    const title = describe(saved, seatsFor(options, saved, saved.players));
    const progress = saved.over ? "finished" : `${saved.moves.length} ${saved.moves.length === 1 ? "move" : "moves"}`;
    const when = new Date(saved.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const open = () => {
      dialog.close();
      resume(saved);
    };
    const remove = ({ target }) => {
      if (target.textContent === "Delete") return void (target.textContent = "Really?");
      forget(saved.id);
      item.remove();
      find("[data-close]", dialog).focus();
    };
    const item = html(
      "li",
      {},
      html("button", { class: "saved", click: open }, html("b", {}, title), html("small", {}, `${progress} · ${when}`)),
      saved.id === currentId ? html("small", {}, "Open now") : html("button", { class: "quiet", title, click: remove }, "Delete"),
    );
    return item;
  };
  find("ul", dialog).replaceChildren(...savedGames().filter((saved) => Object.hasOwn(options, saved.game)).map(row));
  dialog.showModal();
}
