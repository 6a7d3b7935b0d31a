format: 1
models: [reference/mersenne]
seed: 1
tasks:
  - {task: bench, params: {pack: 100}}
