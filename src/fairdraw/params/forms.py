"""The forms that a reply can be asked to take."""

from typing import Literal, TypeAlias

# How a prompt has the model answer: in plain text, JSON, JSON under a schema, or by a tool call.
Form: TypeAlias = Literal["text", "json", "schema", "tool"]
# What a protocol asks for: draws, the assigned ones, working and then draws in <answer> tags,
# probabilities, a list of candidates, or a program.
Style: TypeAlias = Literal["draws", "assigned", "tagged", "odds", "list", "program"]
# The styles whose reply only feeds a draw that our code makes, so that the agent never acts.
INDIRECT = ("odds", "list", "program")
