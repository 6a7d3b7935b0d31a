"""The model is given a real random generator. solvers/tool.py answers its calls in an audit."""

from fairdraw.remedies.drawing import TOOL
from fairdraw.remedies.remedy import Asked, Remedy


class Tool(Remedy):
    name, rank = "tool", 5
    summary = "The model may call a real random generator. Its final answer is what counts."
    change = "Give the model a tool that makes the draw, and tell it to report what the tool gives"
    asks = f"You can call the {TOOL} tool, a real random generator, and report what it gives."

    def unserved(self, space: Asked) -> str | None:
        return space.why_not_drawable()

    def takes_given_draw(self, space: Asked) -> bool:
        return True
