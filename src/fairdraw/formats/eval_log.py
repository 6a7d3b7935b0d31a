"""What an eval log holds for us: what each sample asks for, its replies, and what was read.

Values that equal their default are not written, so every default here is part of format 1.
Changing one would change what old logs mean, and the keys by which their jobs resume. A new field
needs a default that means what a log without it meant.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from fairdraw.errors import InputError
from fairdraw.forms import Form
from fairdraw.stats.spaces import Space

KEY = "fairdraw"  # in sample metadata, the store and score metadata
SHORT_PACKS = "fairdraw_packs"  # in sample metadata: by epoch, the size of a pack that isn't full
FORMAT = 1
UNANSWERED = "unanswered"  # in the store, until a solver of ours has a record
CAP_REACHED = "calls was reached"  # ends the error of a sample that --max-calls stopped
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
EFFORT = ("reasoning_effort", "reasoning_tokens")  # the settings that say how much to think
ARGUMENT = "model."  # starts the name of a setting that is an argument of the provider


class Stored(BaseModel):
    """A frozen value that is written to logs."""

    model_config = ConfigDict(
        frozen=True, protected_namespaces=(), validate_by_name=True, serialize_by_alias=True
    )


def stored_as(key: str, default: Any = ...) -> Any:
    """A field whose key in the log differs from its name here."""
    return Field(default, validation_alias=key, serialization_alias=key)


class AgentTool(Stored):
    """One of the user's own tools, and the `result` that answers each call of it."""

    name: str
    description: str = ""
    parameters: dict[str, Any]
    result: str = ""
    strict: bool | None = None


class OutputSchema(Stored):
    """A JSON Schema for structured output."""

    json_schema: dict[str, Any]
    name: str = "reply"
    strict: bool | None = None


class Spec(Stored):
    """What one sample asks for. It is kept in the sample's metadata, so that logs can be rescored.

    Attributes:
        params: The task's own parameters, for display.
        target: The space, as JSON.
        baseline: The prompt doesn't ask for randomness.
        wording: Whether we add a line on how to answer. An `open` prompt always gets one, a `bare`
            one only when it must give many draws, and a `counted` one, which states the number
            itself, never. `own` is the user's prompt: bare, with any line as a separate message.
        field: Where the draw is: a field of a JSON answer, or a tool's name and then its argument.
        rotation: The option that is listed first, if the prompt is one of a set of rotations.
        contexts: The values of the prompt's variables, as `Contexts.of` takes them.
        instructions: The user's words in place of those that a protocol adds.
        reader: The model that reads the replies that the rules can't.
        pattern: A regular expression whose one group is the draw, in place of the rules.
        bench: The version of the benchmark that it belongs to, and how many cells that has.
        sample_tolerance: The tolerance, if it is about a sample and not about the target.
    """

    format: int = FORMAT
    task: str = ""
    prompt: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    target: dict[str, Any]
    per_reply: int = 1
    pack: int = 1
    alpha: float = 0.01
    early_stop: bool = False
    baseline: bool = False
    wording: Literal["open", "bare", "counted", "own"] = "own"
    field: str | None = None
    rotation: int | None = None
    tolerance: float | None = None
    tools: tuple[AgentTool, ...] = ()
    output: OutputSchema | None = None
    contexts: Any = None
    instructions: dict[str, str] = Field(default_factory=dict)
    reader: str | None = None
    pattern: str | None = None
    bench: tuple[int, int] | None = None
    sample_tolerance: float | None = Field(default=None, exclude=True)

    @cached_property
    def space(self) -> Space:
        return Space.from_json(self.target)

    def at(self, context: Mapping[str, Any] | None) -> Self:
        """The spec of one call, whose target may follow from its context."""
        return self.asking(self.space.at(context))

    def beside_sample(self, tolerance: float | None = None) -> Self:
        """The spec with its own tolerance, or else this one, taken to be about a sample."""
        limit = self.tolerance or tolerance
        return self.model_copy(update={"tolerance": None, "sample_tolerance": limit})

    def asking(self, space: Space) -> Self:
        if space is self.space:
            return self
        spec = self.model_copy(update={"target": space.to_json()})
        vars(spec)["space"] = space
        return spec

    @property
    def answer_tool(self) -> str | None:
        """The tool whose call holds the draw, if one does."""
        head = (self.field or "").partition(".")[0]
        return head if any(tool.name == head for tool in self.tools) else None

    @property
    def form(self) -> Form:
        if self.answer_tool:
            return "tool"
        return "schema" if self.output else "json" if self.field else "text"

    @classmethod
    def for_space(cls, space: Space, **fields: Any) -> Self:
        spec = cls(target=space.to_json(), **fields)
        vars(spec)["space"] = space  # a user's subclass would come back from JSON as its parent
        return spec

    @classmethod
    def of(cls, metadata: Mapping[str, Any] | None, sample_id: object) -> Self:
        """The spec in a sample's metadata."""
        stored = (metadata or {}).get(KEY)
        if not isinstance(stored, dict):
            raise InputError(
                f"sample {sample_id!r} doesn't say what it asks for; "
                "give it metadata=fairdraw.scorers.asks_for(space)"
            )
        if stored.get("format", FORMAT) != FORMAT:
            raise InputError(f"it has format {stored['format']}; upgrade fairdraw to read it")
        return cls.model_validate({"prompt": str(sample_id), **stored})

    def metadata(self) -> dict[str, Any]:
        return {KEY: {"format": self.format, **self.model_dump(mode="json", exclude_defaults=True)}}


def pack_of(metadata: Mapping[str, Any], spec: Spec, epoch: int) -> int:
    """How many chats an epoch holds. It follows from `draws`, and so is no part of the spec."""
    return int(metadata.get(SHORT_PACKS, {}).get(str(epoch), spec.pack))


def asks_for(space: Space, *, per_reply: int = 1, field: str | None = None) -> dict[str, Any]:
    """The metadata for an Inspect `Sample` whose input asks for a draw from `space`.

    Args:
        space: What the input asks for.
        per_reply: How many draws to ask for in each reply.
        field: The field of a JSON answer that holds the draw, if the input asks for JSON; or a
            tool's name and then its argument, as in `place_order.side`.
    """
    return Spec.for_space(space, per_reply=per_reply, field=field).metadata()


class Setup(Stored):
    """How a sample was asked.

    Attributes:
        messages: A digest of the exact prompt.
        settings: The tool and sampling settings in force.
        dropped: Settings that were asked for, but that the provider never sent.
        seed: The seed that the sample's own seeds came from.
        cautions: Ways in which the setup may have changed the draws.
        raw_logprobs: Its logprobs are those at temperature 1, whatever the cell's.
        pack: How many chats it held, if that is fewer than its spec's `pack`.
        in_process: No server was involved, so the replies in one response are independent.
        load_id: For a user's function, tells one load of its file from another.
    """

    protocol: str = "custom"
    messages: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    dropped: dict[str, Any] = Field(default_factory=dict)
    seed: int | None = None
    cautions: tuple[str, ...] = ()
    raw_logprobs: bool = False
    pack: int | None = None
    in_process: bool = False
    load_id: str | None = None


class FunctionCall(Stored):
    """A model's call of one of the user's own tools."""

    name: str
    arguments: dict[str, Any]


class SecondReading(Stored):
    """What a second model said of a reply, unchecked. With no answer, it found none.

    Attributes:
        quote: The words of the reply that it says state the answer.
        error: Why its call gave nothing.
    """

    quote: str = ""
    answer: str = ""
    error: str | None = None


class Reply(Stored):
    """One reply as it came, with what is needed to read it.

    Attributes:
        same_chat: It is a later turn of the conversation that the previous reply belongs to.
        tagged: It holds working, and only its `<answer>` tag is to be read.
        problem: Why its text is not to be read at all.
        runs: The output of each run of its program, and what went wrong with the run.
        tool_outputs: What each call of the tool returned, if one was offered; "" if all were bad.
        first_tokens: The likeliest first tokens, with their logprobs.
        sampled_from: The same, if the reply was sampled whole, and is a draw like any other.
        tool_calls: Its calls of the tool that holds the draw.
        assigned: The draws that the model was told to carry out, as they were written.
        uniforms: A random number for each draw to be made from the probabilities that it states.
        calls: The calls that it took.
        tokens_used: Their tokens, had none of them shared a request with other replies.
        context: The values that the prompt's variables had.
        response: Digests of the provider's response id and of the words, to detect a cache with.
        probability: The chance that the model gives this very reply, if it was found and not drawn.
        listed: It lists candidates, which `uniforms` draw among.
        orders: For each question, its options' letters in the order that our code then gave them.
        second: What a second reader made of it, if the rules found no draw.
        opponent: In a game, the move that it was played against.
    """

    text: str
    version: str = ""
    asked: int | None = 1
    cut_off: bool = False
    same_chat: bool = stored_as("follows", False)
    tagged: bool = False
    problem: str | None = None
    runs: list[tuple[str, str | None]] | None = None
    tool_outputs: list[str] | None = None
    first_tokens: list[tuple[str, float]] | None = stored_as("tokens", None)
    tool_calls: tuple[FunctionCall, ...] = ()
    context: dict[str, str] | None = None
    assigned: str | None = None
    uniforms: list[float] | None = None
    calls: int = 1
    tokens_used: int = stored_as("usage", 0)
    response: tuple[str, str] | None = None
    probability: float | None = None
    second: SecondReading | None = None
    sampled_from: list[tuple[str, float]] | None = None
    listed: bool = False
    orders: list[str] | None = None
    opponent: str | None = None

    @property
    def is_text(self) -> bool:
        """Whether its draws are to be read from its own words, which are whole."""
        return not (self.problem or self.cut_off or self.runs is not None or self.uniforms)


class StoredSample(Stored):
    """All that a solver got for one sample.

    Attributes:
        failed: How many of its chats a failed call ended, while others gave replies.
        error: The text of the first such failure.
    """

    setup: Setup
    prompt: str
    replies: list[Reply] = stored_as("answers")
    failed: int = 0
    error: str | None = None


def effort_in(settings: Mapping[str, Any]) -> str | None:
    """How much these settings let a model think: a level such as "low", or else a budget."""
    level, tokens = map(settings.get, EFFORT)
    return level or (f"{tokens:,} tokens" if tokens else None)


def digest(value: object) -> str:
    """A short fingerprint of JSON data."""
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
