"""An agent that reads the board as text and answers with a letter, as a language model would.

    blackhole evaluate pencil examples/text_agent.py:Conversation \\
        --against random --games 10 --no-analysis

To try a real model, call it in `reply`.
"""

import re

from blackhole_rl.envs import decode

INSTRUCTIONS = (
    "We take turns to write rising numbers in a triangle. "
    "The lower sum round the last empty circle wins. "
    "Answer with the letter of an empty circle."
)
CIRCLE_NAME = re.compile(r"\b[a-z]{1,2}\b")  # the larger boards need two letters


def reply(messages):
    """Stand in for a model, so that this needs none: name the drawing's last empty circle."""
    drawing = messages[-1]["content"]
    triangle, _, _ = drawing.partition("(n)")  # the key below the triangle starts so
    empty_circles = CIRCLE_NAME.findall(triangle)
    return empty_circles[-1]


class Conversation:
    """An agent that keeps one conversation for each game.

    Having `start_game` is what makes the games come one at a time.
    """

    def start_game(self):
        self.messages = [{"role": "system", "content": INSTRUCTIONS}]

    def act(self, observation, action_mask):
        drawing = str(decode(observation))
        self.messages.append({"role": "user", "content": drawing})
        answer = reply(self.messages)
        self.messages.append({"role": "assistant", "content": answer})
        return answer
