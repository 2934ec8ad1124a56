"""One game of random moves through PettingZoo's usual loop."""

import pettingzoo

import blackhole_rl  # noqa: F401 (registers the env)

env = pettingzoo.make("aec", "BlackHole/Pencil-v0", render_mode="ansi")
env.reset(seed=0)
for player in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{player} gets {reward:+.0f}")
        env.step(None)
    else:
        env.step(env.action_space(player).sample(observation["action_mask"]))
print(env.render())
env.close()
