// Who can play, and what to call them and their games.

export const PERSON = "person";
const COLOURS = ["Blue", "Orange"];

export const botsFor = (options, kind, rules) =>
  options[kind].bots.filter((bot) =>
    bot.rules.some((offered) => Object.keys(offered).every((name) => offered[name] === rules[name])),
  );

/** The seats that a file or link names, if they make sense. */
export function playersOf(kind, players) {
  if (kind === "solitaire") return [PERSON];
  const valid = Array.isArray(players) && players.length === 2 && players.every((id) => typeof id === "string");
  return valid ? players : [PERSON, PERSON];
}

/** A bot that this server does not offer gets a stand-in, whose `replaces` names it. */
export function seatsFor(options, { game, rules }, players) {
  const bots = botsFor(options, game, rules);
  return players.map((id, seat) => {
    const twins = players[0] === players[1];
    if (id === PERSON) return { id, name: twins ? COLOURS[seat] : "You", you: !twins };
    const bot = bots.find((each) => each.id === id) ?? { ...bots.find((each) => each.id === "heuristic"), replaces: id };
    return twins ? { ...bot, name: `${COLOURS[seat]} ${bot.name}` } : bot;
  });
}

export const whose = ({ name, you }) => (you ? "Your" : `${name}'s`);

export function describe({ game, rules, start }, seats) {
  if (game === "pencil") return `${seats[0].name} against ${seats[1].you ? "you" : seats[1].name}, ${rules.rows} rows`;
  const parts = [start?.deal ? `Deal ${start.deal}` : "Your own board", rules.hidden && "hidden cards", !rules.wrap && "no wrap"];
  return parts.filter(Boolean).join(", ");
}
