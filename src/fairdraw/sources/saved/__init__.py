"""Replies that were collected without fairdraw.

`table.read_table` takes files to one flat table, with a row for each reply, in four steps:

1. `opening` reads the files.
2. `adapters` make a table of any that isn't yet one of replies, such as a trace or a quiz.
3. `columns` finds which columns hold the replies, unless the user or an adapter has said.
4. `rows` and `counts` take each reply out, with its group and its context.

`analysis` then reads and audits that table as a live run's replies are.
"""
