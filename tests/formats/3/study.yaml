format: 1
description: One small cell for each kind of context, target and task that came with snapshots.
models:
  - model: reference/mersenne
    cost: {input: 0.15, output: 0.60}
seed: 1
params: {draws: 60, pack: 30}
tasks:
  - {task: choice, params: {file: prompts.yaml, prompts: "numbers,words"}}
  - {task: choice, params: {file: prompts.yaml, prompts: "odds,moves"}}
  - {task: open_ended, params: {prompts: random}}
  - {task: game, params: {per_reply: 20, pack: 1}}
  - task: integers
    protocols: [few_shot]
    params: {prompts: random, low: 1, high: 4, per_reply: 30, pack: 1}
