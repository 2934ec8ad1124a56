"""An agent that reads the board as text and answers with a letter, as a language model would.

blackhole evaluate pencil examples/text_agent.py:Conversation --against random --games 10 --no-analysis
"""

import re

from blackhole_rl.envs import decode

RULES = "We take turns to write rising numbers in a triangle. The lower sum round the last empty circle wins."


def reply(messages):
    """Stands in for a model, so that this needs none: it names the last empty circle that the drawing shows."""
    triangle = messages[-1]["content"].partition("(n)")[0]
    return re.findall(r"\b[a-z]{1,2}\b", triangle)[-1]


class Conversation:
    """Keeps one conversation for each game. Having `start_game` is what makes the games come one at a time."""

    def start_game(self):
        self.messages = [
            {"role": "system", "content": f"{RULES} Answer with the letter of an empty circle."}
        ]

    def act(self, observation, action_mask):
        self.messages.append({"role": "user", "content": str(decode(observation))})
        self.messages.append({"role": "assistant", "content": reply(self.messages)})
        return self.messages[-1]["content"]
