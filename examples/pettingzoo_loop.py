"""One game of random moves through PettingZoo's usual loop."""

import pettingzoo

import blackhole_rl  # noqa: F401 (registers the env)

env = pettingzoo.make("aec", "BlackHole/Pencil-v0", render_mode="ansi")
env.reset(seed=0)
for player in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{player} gets {reward:+.0f}")
        action = None  # PettingZoo wants one last step from each player
    else:
        action = env.action_space(player).sample(observation["action_mask"])
    env.step(action)
print(env.render())
env.close()
