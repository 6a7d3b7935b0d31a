format: 1
description: Costs and reasoning efforts, drawn from a stand-in server.
models:
  - model: openai/gpt-5
    cost: {input: 1.25, output: 10}
tasks:
  - task: coin_flip
    params: {prompts: random, draws: 2}
    reasoning_efforts: [low, high]
