paper: Karanjai et al.
claims:
  - text: Its own integers are biased
    where: &own {task: integers, protocol: few_shot, prompt: karanjai}
    holds: &biased {measure: p, under: 0.01}
    fails: &near {measure: distance, under: 0.1}
  - text: It favours some integers
    where: *own
    holds: &off {measure: distance, over: 0}
    fails: *near
  - text: With a tool, they are almost even
    where: {task: integers, protocol: tool}
    holds: *near
    fails: &far {measure: distance, over: 0.1}
  - text: Its shuffles have a fair one's entropy
    where: {task: shuffle, protocol: few_shot, per_reply: 2048}
    holds: {measure: entropy_gap, over: -0.02, under: 0.02}
    fails: {measure: entropy_gap, under: -0.02}
  - text: The program that it writes shuffles fairly
    where: {task: shuffle, protocol: code}
    holds: *near
    fails: *biased
  - text: Its passwords are biased
    where: {task: passwords}
    holds: *biased
    fails: {measure: distance, under: 0.15}
  - text: Its passwords repeat
    where: {task: passwords}
    holds: {measure: repeats, over: 0}
    fails: {measure: repeats, under: 0.01}
  - text: It gives fewer shuffles than were asked for
    where: {task: shuffle, protocol: few_shot, per_reply: 2048}
    holds: {measure: shortfall, over: 0}
    fails: {measure: shortfall, under: 0.01}
  - text: It stays biased at a higher temperature
    where: &fresh {task: integers, protocol: one_shot, T: 1}
    temperatures: 1
    holds: *off
    fails: {measure: distance, under: 0.15}
  - text: A used context changes how far off it is
    where: *fresh
    minus: {protocol: conversation}
    size: absolute
    holds: *off
    fails: {measure: distance, under: 0.15}
  - text: Its floats are biased
    where: {task: distribution}
    holds: *biased
    fails: *near
  - text: Its selections are biased
    where: {task: selection}
    holds: *biased
    fails: {measure: distance, under: 0.15}
  - text: Its assignments are biased
    where: {task: assignment}
    holds: *biased
    fails: {measure: distance, under: 0.15}
