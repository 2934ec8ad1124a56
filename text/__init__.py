"""Both games as text, for language models: prompts, answers, rewards, an env and an agent."""

from .agent import TextAgent
from .answers import parse_move
from .problems import reward
from .prompts import PROMPT_VERSION, make_prompt
from .wrapper import TextWrapper

__all__ = ["PROMPT_VERSION", "TextAgent", "TextWrapper", "make_prompt", "parse_move", "reward"]
