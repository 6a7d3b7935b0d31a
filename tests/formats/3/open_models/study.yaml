format: 1
description: Two open models. Requests to SGLang did not yet turn off its own truncation.
models: [sglang/changed, vllm/same]
tasks:
  - task: coin_flip
    params: {prompts: random, draws: 4}
