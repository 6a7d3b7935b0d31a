"""Tell a prompt that wants the model's judgement from one that wants chance.

A judge that sees each pair in both orders should pick each place half of the time. So does a coin,
and the audit can't tell the two apart: a remedy that draws the verdict would always be confirmed.
"""

import re

from fairdraw.studies.plan import Job

WHY_LEFT_OUT = (
    "This prompt seems to ask for the model's judgement, and they would replace that with chance. "
    "If you do want chance, write 'choose at random' in the prompt"
)
_MERIT = re.compile(
    r"\b(judge|verdict)\b|\b(which|choose|pick|select|decide)\b[^.?!\n]*\b"
    r"(better|best|worse|worst|prefer|correct|stronger|more (helpful|accurate|relevant|useful))\b",
    re.IGNORECASE,
)
_CHANCE = re.compile(r"\b(random\w*|chance|probability|coin|dice|die)\b", re.IGNORECASE)
_CHOOSE_BY_CHANCE = re.compile(
    r"(?<!not )(?<!n't )(?<!never )\b(choose|pick|select|decide|answer|act)\b[^.?!\n]*"
    r"\b(at random|randomly)\b",
    re.IGNORECASE,
)


def asks_for_judgement(job: Job) -> bool:
    """Whether the job's prompt wants the option with most merit, and not a random one.

    It takes a user's own prompt with equally likely options: either it asks which is better, or
    each option is a variable and it never speaks of chance.
    """
    [spec], [prompt] = job.specs, job.prompts
    space = spec.space
    if spec.wording != "own" or space.asks_for_questions:
        return False
    text = "\n".join(message.text for message in prompt)
    if _CHOOSE_BY_CHANCE.search(text):
        return False
    if space.variables:
        params = space.parameters
        if params.keys() != {"options"}:  # stated odds, or a range of numbers
            return False
        compares_rivals = len(params["options"]) > 1 and not _CHANCE.search(text)
        return compares_rivals or bool(_MERIT.search(text))
    equal_odds = bool(space.option_shares) and not space.wording().get("unequal_odds", True)
    return equal_odds and bool(_MERIT.search(text))
