"""The host's own agents, which `serve --agent` offers beside the usual bots."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..core.checks import printable
from ..entrants.entries import entries, unused_name
from ..envs.game import Game
from .bots import Bot, BotError, log
from .levels import PENCILS, SOLITAIRES, USUAL_GAMES, Level
from .tables import table_for


def guest_levels(agents: Sequence[str], move_time: float | None) -> list[Level]:
    """A level for each spec, known by its name or label, and offered wherever it can make a legal move."""
    levels: list[Level] = []
    for number, entry in enumerate(entries([str(spec) for spec in agents]), 1):
        entry.name = unused_name(entry.name, [level.name for level in levels])
        bot, about = Bot(entry, move_time), "Named when the server started."
        # The first release knew guests by number, and its saved games and clients still do.
        levels.append(
            Level(
                f"guest:{bot.name}", bot.name, about, _playable(bot), bot, alias=f"guest-{number}"
            )
        )
    return levels


def _playable(bot: Bot) -> tuple[Game, ...]:
    """Try one move under each set of rules, and log those that it fails."""
    games = list(dict.fromkeys(USUAL_GAMES + PENCILS + SOLITAIRES))
    failures: dict[Game, BotError] = {}
    for game in games:
        try:
            with _quiet():
                bot.move(table_for(game).sample())
        except BotError as error:
            if error.fault["kind"] == "timeout":  # more trials would only hold up the start
                log.warning(
                    "%s",
                    printable(f"{error}. It is offered all the same; --move-time sets its limit."),
                )
                break
            failures[game] = error
        if game in failures or game not in USUAL_GAMES:
            bot.unload(game)
    if len(failures) == len(games):
        raise failures[games[0]]
    for game, failure in failures.items():
        log.warning("%s", printable(f"{bot.name} is not offered for {game}: {failure.cause}"))
    return tuple(game for game in games if game not in failures)


@contextmanager
def _quiet() -> Iterator[None]:
    """Most agents know only one game, and a traceback for each of the others would bury the page's address."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
