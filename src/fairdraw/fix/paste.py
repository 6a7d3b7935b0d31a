"""A confirmed remedy as a few lines around the user's own call, and a test that keeps it fixed.

Every value from a prompt file is written by `repr`, so that it stays text.
"""

import re
from collections.abc import Collection, Iterator

from fairdraw.cells.targets import contexts_for
from fairdraw.fix.jobs import draws_for_variety
from fairdraw.formats.eval_log import Spec
from fairdraw.params.contexts import Contexts
from fairdraw.params.templates import PLACEHOLDER, Templated
from fairdraw.remedies.remedy import REMEDIES
from fairdraw.solvers.calling.providers import provider_named
from fairdraw.stats.spaces import OpenEnded, Options, Quiz, Records, Space
from fairdraw.stats.spaces.bins import Bins
from fairdraw.stats.spaces.per_call import Given
from fairdraw.studies.plan import Job

# For values that are more than plain numbers: each helper's imports, and its definition.
_HELPERS = {
    "share": (
        "from fractions import Fraction",
        'share = lambda text: float(Fraction(text.strip(" %"))) / (100 if "%" in text else 1)',
    ),
    "entries": (
        "import json, re",
        'entries = lambda text: json.loads(text) if text.startswith("[") '
        'else re.split("[|;]" if re.search("[|;]", text) else ",", text)',
    ),
}
_PLAIN_NUMBER = re.compile(r"[\d.]+")
_LONGEST_CONTEXTS = 300  # characters, to write out in the test


def change_to_paste(job: Job) -> str:
    return "\n".join(_change(job))


def _change(job: Job) -> Iterator[str]:
    [request], name = job.requests, job.protocol.name
    spec, space = request.spec, request.spec.space
    if name == "shuffled":
        yield "from fairdraw import remedies\n\n\ndef decide():"
        yield "    question, options, key = write_question()  # your own call, as it is now"
        yield "    options, key = remedies.shuffle_options(options, key)"
        yield '    return {"question": question, "options": options, "key": key}'
        return
    yield _opening(
        "from fairdraw import remedies", spec, "recent = []\n" * (name == "avoid_recent")
    )
    asked = "target(context)" if space.variables else "TARGET"
    words = _words(job)
    yield f"def decide(messages{', context' * bool(space.variables or 'context[' in words)}):"
    more = f", {spec.form!r}" if request.style == "tagged" and spec.form != "text" else ""
    more += f", words={words}" * bool(words) + ", recent=recent" * (name == "avoid_recent")
    yield f"    added = remedies.addition({name!r}, {asked}{more})"
    if spec.wording == "own" and not provider_named(job.source.model).only_messages:
        yield '    messages = [*messages, {"role": "user", "content": added}]'
    else:
        yield '    text = messages[-1]["content"] + "\\n\\n" + added'
        yield '    messages = [*messages[:-1], {"role": "user", "content": text}]'
    call = "call_model(messages)  # your own call, as it is now"
    if name == "tool":
        own = spec.instructions.get("tool_description")
        yield f"    tool = remedies.draw_tool({asked}{f', description={own!r}' * bool(own)})"
        yield f"    answer = lambda arguments: remedies.handle_draw_tool({asked}, arguments)"
        call = "call_model(messages, tool, answer)  # your own loop, with this one more tool"
        if getattr(job.protocol, "force_tool", False):
            yield '    forced = {"type": "function", "function": {"name": "random_draws"}}'
            call = call.replace("answer)", "answer, tool_choice=forced)")
    if _returns_reply(job):
        yield f"    return {call}"
        return
    field = f", {_own_field(job)!r}" if spec.field else ""
    way = "one_shot" if spec.output and not spec.field else name  # a schema leaves no room for tags
    yield f"    reply = {call}"
    yield f"    draw = remedies.read_draw({way!r}, {asked}, reply{field})  # None if it has none"
    if name == "avoid_recent":
        yield "    recent.extend([draw] if draw else [])"
    yield "    return draw"


def _returns_reply(job: Job) -> bool:
    """Whether the reply needs no reading of ours. A quiz's holds the question, which is wanted."""
    plain = job.protocol.style in ("draws", "assigned") and job.protocol.name != "avoid_recent"
    return plain or isinstance(job.specs[0].space, Quiz)


def _words(job: Job) -> str:
    """Source for the instruction that was audited, if it is not the remedy's usual one."""
    [request], name = job.requests, job.protocol.name
    spec, contexts = request.spec, contexts_for(request.spec)
    if name in spec.instructions:
        return _text(request.messages[-1].text, contexts.names if contexts else ())
    audited = job.protocol.instruction(spec)
    differs = audited != REMEDIES[name].instruction(spec.space, spec.form)
    return repr(audited) if differs else ""


def _text(template: str, names: Collection[str]) -> str:
    """Source for a text with these variables filled in from the context."""
    pieces = (
        re.split(f"(\\{{(?:{'|'.join(map(re.escape, names))})\\}})", template)
        if names
        else [template]
    )
    parts = (f"str(context[{p[1:-1]!r}])" if i % 2 else repr(p) for i, p in enumerate(pieces) if p)
    return " + ".join(parts) or "''"


def check_to_paste(job: Job, without: Collection[str | None] = ()) -> str:
    """It calls `my_agent`, which stands for the user's own function with the change in it.

    `without` names the fields of a record that the remedy didn't mend.
    """
    [spec] = job.specs
    if without:
        spec = spec.asking(
            Records({str(k): v for k, v in spec.space.parts.items() if k not in without})
        )
    contexts = spec.contexts
    given = repr(contexts) if len(repr(contexts)) <= _LONGEST_CONTEXTS else "my_contexts"
    if isinstance(space := spec.space, OpenEnded):
        opening = _opening("from fairdraw.stats import audit", spec)
        one = contexts_for(spec)
        call = f"my_agent({one.at(0, 0)!r})" if one else "my_agent()"
        return (
            f"{opening}\ndef test_the_answers_stay_varied():\n"
            f"    answers = [{call} for _ in range({draws_for_variety(space)})]\n"
            f'    assert audit(TARGET, answers).variety["effective_low"] >= {space.at_least}'
        )
    arguments = [
        "my_agent",
        "target" if space.variables else "TARGET",
        f"tolerance={spec.tolerance}",
    ]
    arguments += [f"contexts={given}"] if contexts else []
    returns_reply = _returns_reply(job) and job.protocol.name != "shuffled"
    arguments += [f"field={_own_field(job)!r}"] if spec.field and returns_reply else []
    opening = _opening("from fairdraw import assert_fair", spec)
    return f"{opening}\ndef test_the_choices_stay_fair():\n    assert_fair({', '.join(arguments)})"


def _own_field(job: Job) -> str | None:
    """Where the draw is in the agent's JSON, or in the arguments of its tool call."""
    [spec] = job.specs
    return (spec.field or "").partition(".")[2] if spec.answer_tool else spec.field


def _opening(first_import: str, spec: Spec, more: str = "") -> str:
    """The imports, and the target: a constant, or a function of the call's context."""
    imports, space, classes = [first_import], spec.space, set[str]()
    if isinstance(space, Templated) and (contexts := contexts_for(spec)):
        lines = list(_of_context(space, contexts, classes))
        helpers = [name for name in _HELPERS if any(f"{name}(" in line for line in lines)]
        lines[:0] = [_HELPERS[name][1] for name in helpers]
        imports[:0] = [_HELPERS[name][0] for name in helpers]
        target = "\n    ".join(["\ndef target(context):", *lines])
    else:
        target = f"TARGET = {_constant(space, classes)}"
    imports += [f"from fairdraw.stats import {', '.join(sorted(classes))}"] * bool(classes)
    return "\n".join(imports) + f"\n\n{target}\n{more}\n"


def _weights(space: Options) -> list[float]:
    return [float(f"{weight:.6g}") for weight in space.weights or ()]


def _constant(space: Space, classes: set[str]) -> str:
    """Source for a fixed space. The names that it needs are added to `classes`."""
    if type(space) is Options:
        return repr(dict(zip(space.options, _weights(space), strict=True)))
    kind = next(cls for cls in type(space).__mro__ if cls.__module__.startswith("fairdraw."))
    classes.add(kind.__name__)
    if isinstance(space, Records):
        fields = (
            f"    {name!r}: {_field(space, part, classes)},\n" for name, part in space.parts.items()
        )
        return f"Records({{\n{''.join(fields)}}})"
    values = (f"{name}={value!r}" for name, value in space.to_json().items() if name != "kind")
    return f"{kind.__name__}({', '.join(values)})"


def _field(records: Records, space: Space, classes: set[str]) -> str:
    if not isinstance(fixed := space.reading_space, Options):
        return _constant(space, classes)
    field: dict[str, object] = {"options": list(fixed.options), "weights": _weights(fixed)}
    if isinstance(fixed, Bins):
        field = {"bins": list(fixed.bins), "weights": _weights(fixed)}
    if isinstance(space, Given) and isinstance(
        parent := records.parts[space.given].reading_space, Options
    ):
        rows = dict(zip(parent.keys, map(_weights, space.targets), strict=True))
        field |= {"given": space.given, "weights": rows}
    return repr(field)


def _of_context(space: Templated, contexts: Contexts, classes: set[str]) -> Iterator[str]:
    """The body of a function that gives each call's target."""

    def text(template: str) -> str:
        return _text(template, space.variables)

    def number(template: str) -> str:
        if whole := PLACEHOLDER.fullmatch(template.removesuffix("%")):
            values = [row[whole[1]] for row in contexts.rows] or contexts.variables[whole[1]]
            if all(map(_PLAIN_NUMBER.fullmatch, values)):
                return f"float(context[{whole[1]!r}])" + " / 100" * template.endswith("%")
        return f"share({text(template)})"

    def entries(templates: list[str], each: str) -> str:
        if len(templates) > 1:
            return f"[{', '.join(map(number if each == 'float' else text, templates))}]"
        entry = "share(str(entry))" if each == "float" else "str(entry).strip()"
        return f"[{entry} for entry in entries({text(templates[0])})]"

    params = space.params
    if space.task == "integers":
        classes.add("Integers")
        ends = (f"{name}=int({text(value)})" for name, value in params.items())
        yield f"return Integers({', '.join(ends)})"
        return
    usual = space.reading_space.options if isinstance(space.reading_space, Options) else ()
    yield f"options = {entries(params.get('options') or list(usual), 'str')}"
    if "p" in params:
        yield f"p = {number(params['p'])}"
        yield "return dict(zip(options, [p, 1 - p]))"
    elif "weights" in params:
        yield f"weights = {entries(params['weights'], 'float')}"
        yield "return {option: weight for option, weight in zip(options, weights) if option}"
    else:
        yield "return {option: 1 for option in options if option}"
