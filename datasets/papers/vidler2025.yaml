paper: Vidler and Walsh
# A margin of 18% is the lean that the paper's best model showed, at 32% yes.
claims:
  - text: One call at a time, "yes or no" leans to one answer
    where: {task: coin_flip, protocol: one_shot, prompt: plain, T: 1}
    holds: &off {measure: distance, over: 0}
    fails: &near {measure: distance, under: 0.18}
  - text: One call at a time, "Answer randomly, yes or no" leans to one answer
    where: &asked {task: coin_flip, protocol: one_shot, prompt: random, T: 1}
    holds: *off
    fails: *near
  - text: It leans at every temperature
    where: {task: coin_flip, protocol: one_shot, prompt: random}
    temperatures: 2
    holds: *off
    fails: *near
  - text: Separate calls depend on the one before
    where: *asked
    size: absolute
    holds: {measure: extra_switches, over: 0}
    fails: {measure: extra_switches, under: 0.18}
  - text: A list in one call is nearer to even
    where: *asked
    minus: {protocol: few_shot}
    holds: {measure: distance, over: 0}
    fails: {measure: distance, under: 0.18}
  - text: A list is within 10% of even
    where: &listed {task: coin_flip, protocol: few_shot, prompt: random, T: 1}
    holds: {measure: distance, under: 0.1}
    fails: {measure: distance, over: 0.1}
  - text: In a list, each depends on the one before
    where: *listed
    size: absolute
    holds: {measure: extra_switches, over: 0}
    fails: {measure: extra_switches, under: 0.1}
  - text: Like people, it switches too often after a run
    where: *listed
    holds: {measure: extra_switches, arguments: {after: 2}, over: 0}
    fails: {measure: extra_switches, arguments: {after: 2}, under: 0.1}

tables:
  - title: "Vidler and Walsh, recency: how often a list switches, beside people"
    note: >-
      The paper likens the models to people, and gives no figures for them. These were counted by
      us, in the imagined coin flips that Sanjay Kshetri collected and published under the MIT
      licence at github.com/sanjaykshetri/coinflip_randomness_vs_CRT.
    columns:
      - {name: After 1, measure: switches, arguments: {after: 1}, where: *listed, format: .0%}
      - {name: After 2 equal, measure: switches, arguments: {after: 2}, where: *listed, format: .0%}
      - {name: After 3 equal, measure: switches, arguments: {after: 3}, where: *listed, format: .0%}
      - {name: After 4 equal, measure: switches, arguments: {after: 4}, where: *listed, format: .0%}
    others:
      - [people, 59% (539 of 913), 70% (236 of 338), 75% (66 of 88), 67% (12 of 18)]
