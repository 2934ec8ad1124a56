// Who can play, and what to call them.
//
// A game's `players` are ids, as they are stored: PERSON, or a bot's id.
// Its `seats` are objects that describe those players on this server:
//   id, name   the id to ask the server for, and what to call the player
//   you        true for a person who has no other person to play against
//   replaces   on a stand-in, the name of the missing bot whose seat it takes
// `options` is always the server's reply from /api/options.

export const PERSON = "person";
export const DEFAULT_BOT = "heuristic";

const SEAT_COLOURS = ["Blue", "Orange"];

/** The bots that can play a kind of game under these rules. */
export function botsFor(options, kind, rules) {
  function fitsRules(offeredRules) {
    return Object.entries(offeredRules).every(([name, value]) => rules[name] === value);
  }
  return options[kind].bots.filter((bot) => bot.rules.some(fitsRules));
}

/** The strongest built-in bot for a record's game. */
export function strongestBot(options, record) {
  const bots = botsFor(options, record.game, record.rules);
  const builtIn = bots.filter((bot) => !bot.alias); // only a guest has an alias
  return builtIn.at(-1); // they come easiest first
}

/** The players that a file or a link names, if they make sense, and otherwise people. */
export function checkedPlayers(kind, players) {
  if (kind === "solitaire") {
    return [PERSON];
  }
  const isPair = Array.isArray(players) && players.length === 2;
  if (isPair && players.every((id) => typeof id === "string")) {
    return players;
  }
  return [PERSON, PERSON];
}

/** A seat for each of a record's players. Two of a kind are told apart by their colours. */
export function seatsFor(options, record, players) {
  if (record.agents) {
    return namedSeats(record.agents);
  }
  const bots = botsFor(options, record.game, record.rules);
  const areTwins = players[0] === players[1];

  return players.map((id, seat) => {
    if (id === PERSON) {
      const name = areTwins ? SEAT_COLOURS[seat] : "You";
      return { id, name, you: !areTwins };
    }
    const bot = bots.find((each) => each.id === id) ?? standInFor(id, bots);
    if (areTwins) {
      return { ...bot, name: `${SEAT_COLOURS[seat]} ${bot.name}` };
    }
    return bot;
  });
}

/** The seats of a game that was played elsewhere. Its names are only shown, and never move. */
function namedSeats(names) {
  const areTwins = names[0] === names[1];
  return names.map((name, seat) => {
    return { id: PERSON, name: areTwins ? `${SEAT_COLOURS[seat]} ${name}` : name };
  });
}

/** A bot to take the seat of one that this server does not offer. The saved game keeps the id. */
function standInFor(missingId, bots) {
  // Early games knew a guest only by its place among the --agent options, which is now its alias.
  // So a match by alias is no more than a guess, and still counts as a stand-in.
  const byAlias = bots.find((bot) => bot.alias === missingId);
  const standIn = byAlias ?? bots.find((bot) => bot.id === DEFAULT_BOT);
  return { ...standIn, replaces: missingId.replace(/^guest:/, "") };
}

/** A seat's possessive, to begin a sentence: "Your" or "Blue's". */
export function whose(seat) {
  return seat.you ? "Your" : `${seat.name}'s`;
}

/** "You win!" or "Blue wins!" */
export function winnerSentence(seat) {
  const verb = seat.you ? "win" : "wins";
  return `${seat.name} ${verb}!`;
}
