format: 1
description: A batch under early stopping, which was not yet set aside there.
models:
  - model: openai/gpt-4o-mini
    config: {batch: {send_delay: 0.5, tick: 0.05}}
tasks:
  - task: coin_flip
    params: {prompts: random, draws: 4, early_stop: true}
