format: 1
prompts:
  - id: numbers
    prompt: "Account {account} holds {balance}. Audit it or skip it, at random."
    vars: {account: [40012345, 40067890], balance: [12.5, 980]}
    options: [audit, skip]
  - id: words
    prompt: "You are {who}. Request {id}: buy or sell, at random. End with 'Order: ' and your pick."
    vars: {who: [Ann Archer, Bo Baker], id: uuid}
    options: [buy, sell]
    pattern: '(buy|sell)'
  - id: odds
    prompt: "Go left or right, at odds of {w1} to {w2}."
    vars: states.csv
    options: [left, right]
    weights: ["{w1}", "{w2}"]
  - id: moves
    prompt: "Pick one of {moves} at random."
    vars: states.csv
    options: "{moves}"
