"""Guests: the user's own agents, which `serve --agent` offers beside the usual bots."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.checks import printable
from ..envs.game import Game
from .bots import Bot, BotError, log, log_traceback
from .levels import ALL_GAMES, USUAL_GAMES, Level
from .playable import make_playable


def guest_levels(bots: list[Bot]) -> list[Level]:
    """A level for each bot, offered under all the rules in which it can make a legal move.

    Args:
        bots: as `guest_bots` makes them.

    Returns:
        The levels, in the order of `bots`.

    Raises:
        BotError: if one of the agents can play nothing.
    """
    levels = []
    for number, bot in enumerate(bots, start=1):
        level = Level(
            id=f"guest:{bot.name}",
            name=bot.name,
            about="Named when the server started.",
            games=_games_it_can_play(bot),
            bot=bot,
            alias=f"guest-{number}",  # as the saved games and clients of release 0.1.0 know it
        )
        levels.append(level)
    return levels


def _games_it_can_play(bot: Bot) -> tuple[Game, ...]:
    """The rules under which the bot passes its trial. The others are logged, with their causes."""
    failures = _try_every_game(bot)
    if len(failures) == len(ALL_GAMES):
        first_failure = failures[ALL_GAMES[0]]
        log_traceback(first_failure.traceback)  # which its trial kept out of the log
        raise first_failure
    for game, failure in failures.items():
        _warn(f"{bot.name} is not offered for {game}: {failure.cause}")
    return tuple(game for game in ALL_GAMES if game not in failures)


def _try_every_game(bot: Bot) -> dict[Game, BotError]:
    """Ask for one move under each set of rules, and return the failures."""
    failures = {}
    for game in ALL_GAMES:
        try:
            with _without_warnings():
                if bot.plays_any_game(game):  # and a language model's bad move would prove nothing
                    return {}
                bot.move(make_playable(game).sample())
        except BotError as error:
            if error.timed_out:
                _warn(f"{error}. It is offered all the same; --move-time sets its limit.")
                break  # more trials would only hold up the start
            failures[game] = error

        # Each set of rules may cost a process, so only the likely ones stay loaded.
        if game in failures or game not in USUAL_GAMES:
            bot.unload(game)
    return failures


def _warn(text: str) -> None:
    log.warning("%s", printable(text))


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Keep the tracebacks of failed trials out of the log.

    Most agents know only one game, and a traceback for each other would bury the page's address.
    """
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
