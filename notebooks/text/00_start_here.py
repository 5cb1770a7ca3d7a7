# ---
# jupyter:
#   jupytext:
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Start here
#
# Shove a cup that someone is sliding across a table, and they will still get it where it was going.
# They did not plan for the shove. They saw it, imagined what to do next, and did that.
#
# This book is about programs that work the same way. They learn a **world model**, which predicts
# what an action will do, and they **plan** by trying actions in that model before trying one for
# real. In five minutes you will have seen one do it, and made it fail.
#
# Choose *Run ▸ Run All Cells*.

# %%
import wmbook as wm
from wmbook import labs

SEED = 0  # change it for other starts

# %% [markdown]
# ## Lab: shove the puck
#
# A puck must reach the yellow disc. The agent that pushes it was never told how pucks move: its
# model learned that by watching random pushes. At each step the agent imagines some hundreds of
# plans, takes the first push of a good one, and plans again. The dashed line is the future that it
# now expects. At step 15, someone shoves the puck.
#
# 1. Drag *step t* up to 30, and watch the dashed line swing round after the shove.
# 2. Press *One plan, shoved*. Now the agent plans all 30 pushes at the start, and never looks
#    again.
# 3. Press *Reset*, and bend something. The **horizon** $H$ is how many steps it imagines, and $K$
#    is how many plans it tries at a time. A **discount** $\gamma$ below 1 makes it care less about
#    the later steps.

# %%
puck, model = wm.Puck(), wm.pretrained("puck")
labs.Episode(puck, {"learned": model, "oracle": puck}, step=2)

# %% [markdown]
# Was the second agent's model simply not good enough? Press *One plan, shoved* again, and then
# switch the model to the **oracle**, which is the world's true equations. Or ask the question of 20
# starts at once:

# %%
agents = {
    "learned model, looking at every step": wm.MPC(model, wm.CEM(10, 128)),
    "perfect model, never looking again": wm.OpenLoop(puck, wm.CEM(30, 512, 10)),
}
test = {"starts": puck.starts(20, seed=SEED), "shoves": {15: [0, 0, -1.2, 0.2]}}
wins = [puck.succeeded(wm.evaluate(puck, agent, **test).states).sum() for agent in agents.values()]

assert wins[0] >= 17 and wins[1] <= 3
wm.Table(["agent", "reached the goal"], zip(agents, (f"≈{n} of 20" for n in wins), strict=True))

# %% [markdown]
# A rough model that keeps looking beats a perfect one that does not. The rest of the book is made
# of experiments like this one.
#
# ## What you need
#
# You need Python, and NumPy as far as array shapes and `@`. It helps to know what a mean and a
# standard deviation are. You need no control theory and no machine learning, and an ordinary laptop
# runs any chapter in about a minute or less.
#
# - **Each `assert` is a claim** from the text, checked as you run it. If you bend an experiment and
#   one fails, you have found the edge of that claim.
# - **`SEED`**, at the top of each chapter, picks the random numbers. Change it to see whether we
#   were lucky.
# - **≈** marks a number that depends on training or on a clock, so yours may differ a little.
# - **Colours keep their meaning.** Black is what really happened and dashed red is what was
#   imagined. Blue is a learned model, amber the oracle, and dotted grey a simple rival.
# - **Exercises** close each chapter. Nothing else depends on them, so you can skip any.
# - **The [glossary](glossary.ipynb)** explains the terms and symbols.
#
# ## A map
#
# Chapters 1 to 3 are the core, and go in order. So do 4 to 6. You can read 7 straight after 2, and
# 8 after 5.
#
# | Chapter | Question | Minutes, before exercises |
# |---|---|--:|
# | [1. A first world model](01_first_world_model.ipynb) | Can a network learn a puck's velocity from positions, and how far can it dream? | 30 |
# | [2. Planning with CEM](02_cem_planning.ipynb) | How does search find a plan, and why take only its first step? | 40 |
# | [3. Horizon against compute](03_horizon_compute_tradeoffs.ipynb) | With 640 imagined steps to spend, how far ahead should an agent look? | 40 |
# | [4. Why the curve bends](04_why_the_curve_bends.ipynb) | Is the loss due to short sight, to the search or to the model? | 40 |
# | [5. Better search](05_better_search.ipynb) | What do better planners buy, per step and per millisecond? | 45 |
# | [6. When the model is wrong](06_when_the_model_is_wrong.ipynb) | How does a planner exploit its model, and what helps? | 50 |
# | [7. Planning from pixels](07_planning_from_pixels.ipynb) | Can the same agent steer by a noisy camera, and in the dark? | 25 |
# | [8. Your own world](08_your_own_world.ipynb) | Does it work on a problem of yours? | 30 |
#
# ---
# *wmbook is an unofficial companion to Michael Brenndoerfer's* World Models Handbook. *You can read
# it with or without that book.*
