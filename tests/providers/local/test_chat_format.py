import string

import pytest
import tiny_model
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolFunction, ToolInfo

from fairdraw.errors import InputError
from fairdraw.providers.local.chat_format import ChatFormat, with_tool_calls

WITH_TOOLS = (
    "{% for t in tools or [] %}[{{ t.function.description }}]{% endfor %}"
    "{% for m in messages %}{{ m.role }}:{{ m.content }}{% for c in m.tool_calls or [] %}"
    "<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %};{% endfor %}"
)
ROLL = ToolInfo(name="roll", description="Rolls")
GO = ChatMessageUser(content="Go")


def written(template, messages, tools=(), choice="auto"):
    words = [*dict.fromkeys([*tiny_model.WORDS, "<think>", *string.printable])]
    chat = ChatFormat(tiny_model.tokenizer(template, words))
    tokens, begun = chat.prompt(messages, tools, choice)
    return chat.text(tokens), begun


def test_tools_their_calls_and_results_go_through_the_template():
    call = ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "roll", {"n": 2})])
    text, _ = written(WITH_TOOLS, [GO, call, ChatMessageTool(content="4, 6")], [ROLL])
    assert text == (
        '[Rolls]user:Go;assistant:<tool_call>{"name": "roll", "arguments": {"n": 2}}</tool_call>;'
        "tool:4, 6;"
    )


def test_a_forced_call_is_begun_for_the_model():
    text, begun = written(WITH_TOOLS, [GO], [ROLL], ToolFunction("roll"))
    [call] = with_tool_calls(begun + ' {"n": 2}}</tool_call>').tool_calls
    assert text == "[Rolls]user:Go;" + begun
    assert (call.function, call.arguments) == ("roll", {"n": 2})


@pytest.mark.parametrize("lost", ["[{{ t.function.description }}]", "<tool_call>"])
def test_a_template_that_hides_tools_or_writes_calls_otherwise_is_refused(lost):
    with pytest.raises(InputError, match="template has no tools"):
        written(WITH_TOOLS.replace(lost, ""), [GO], [ROLL])


@pytest.mark.parametrize("call", ['{"name": "roll"', '{"name": "roll", "arguments": 3}', "[]"])
def test_a_malformed_call_stays_text(call):
    message = with_tool_calls(f"<tool_call>{call}</tool_call>")
    assert (message.text, message.tool_calls) == (f"<tool_call>{call}</tool_call>", None)


def test_reasoning_that_the_template_opens_is_part_of_the_reply():
    assert written("{{ messages[0].content }}<think>\n", [GO])[1] == "<think>"


def test_a_model_without_a_template_gets_the_plain_text():
    assert written(None, [GO, GO]) == ("Go\n\nGo", "")


def test_a_templates_own_refusal_is_a_short_error():
    with pytest.raises(InputError, match="refuses the messages: No system"):
        written("{{ raise_exception('No system') }}", [GO])


# As SmolLM3's does, it lists tools and says how to call one, but leaves out a past turn's calls.
FORGETS_CALLS = (
    "{% for t in tools or [] %}[{{ t.function.description }}]"
    '<tool_call>{"name": N}</tool_call>{% endfor %}'
    "{% for m in messages %}{{ m.role }}:{{ m.content }};{% endfor %}"
)


def test_calls_that_a_template_leaves_out_are_written_for_it():
    call = ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "roll", {"n": 2})])
    text, _ = written(FORGETS_CALLS, [GO, call, ChatMessageTool(content="4")], [ROLL])
    assert text.endswith(
        '<tool_call>\n{"name": "roll", "arguments": {"n": 2}}\n</tool_call>;tool:4;'
    )


def test_a_template_that_fails_on_the_probe_takes_no_tools():
    adds_a_dict = WITH_TOOLS.replace("c.function | tojson", "'' + c.function.arguments")
    assert not ChatFormat(tiny_model.tokenizer(adds_a_dict)).takes_tools


def test_a_call_that_is_drafted_while_reasoning_is_no_call():
    chat = ChatFormat(tiny_model.tokenizer())
    draft, call = (f'<tool_call>{{"name": "{n}", "arguments": {{}}}}</tool_call>' for n in "ab")
    message = chat.message(f"<think>{draft}</think>{call}", with_tools=True)
    assert [each.function for each in message.tool_calls] == ["b"]
    assert chat.message(f"<think>{draft}", with_tools=True).tool_calls is None
    assert chat.message("<think>42</think>73<end>", with_tools=False).text == "73"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>", "</think>"),
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("[Think]", "[/think]"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought", "<channel|>"),
        ("<unused94>", "<unused95>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ],
)
def test_reasoning_that_the_template_opens_is_closed_before_a_forced_call(opening, closing):
    chat = ChatFormat(
        tiny_model.tokenizer(
            WITH_TOOLS + "{% if add_generation_prompt %}" + opening + "{% endif %}"
        )
    )
    _, start = chat.prompt([GO], [ROLL], "any")
    assert start == f"{opening}\n{closing}\n<tool_call>"
    message = chat.message(start + '{"name": "roll", "arguments": {}}</tool_call>', with_tools=True)
    assert [call.function for call in message.tool_calls] == ["roll"]
