import json
from pathlib import Path

import pytest

from fairdraw.errors import InputError

DIE = "integers -T low=1 -T high=6"
ASK = {"role": "user", "content": "Roll a die. You rolled 6 before."}
ROLLS = [[4], [2], ["!cut_off"]]
SAID = [("4", False), ("I rolled 2.", False), ("5", True)]


def said(content):
    return {"role": "assistant", "content": content}


def chat_completion(text, cut):
    choice = {"index": 1, "message": said(text), "finish_reason": "length" if cut else "stop"}
    return {"id": "b3", "response": {"body": {"choices": [choice], "usage": {"output_tokens": 3}}}}


def content_blocks(text, cut):
    blocks = [{"type": "thinking", "thinking": "Maybe 1."}, {"type": "text", "text": text}]
    message = said(blocks) | {"stop_reason": "max_tokens" if cut else "end_turn"}
    return {"result": {"type": "succeeded", "message": message}}


def output_items(text, cut):
    message = said([{"type": "output_text", "text": text}]) | {"type": "message"}
    details = {"reason": "max_output_tokens"} if cut else None
    return {"output": [{"type": "reasoning"}, message], "incomplete_details": details}


def candidates(text, cut):
    content = {"role": "model", "parts": [{"text": text}]}
    candidate = {"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}
    request = {"contents": [{"role": "user", "parts": [{"text": "Not 6"}]}]}
    return {"request": request, "response": {"candidates": [candidate]}}


def transcript(text, cut):
    turns = [{"from": "human", "value": "Not 6"}, {"from": "gpt", "value": text}]
    return {"conversations": turns, "done_reason": "length" if cut else "stop"}


def flattened(text, cut):
    stop = "length" if cut else "stop"
    return {"prompt.text": "Not 6", "seed": 3, "out.text": text, "out.finish_reason": stop}


@pytest.mark.parametrize(
    "form", [chat_completion, content_blocks, output_items, candidates, transcript, flattened]
)
def test_replies_and_stop_reasons_are_found_in_any_nesting(items, form):
    rows = [form(*reply) for reply in SAID]
    assert items(f"{DIE} a.jsonl", {"a.jsonl": rows}) == ROLLS
    assert items(f"{DIE} a.json", {"a.json": {"run": {"n": 3, "calls": rows}}}) == ROLLS
    assert items(f"{DIE} calls", {f"calls/{i}.json": row for i, row in enumerate(rows)}) == ROLLS


@pytest.mark.parametrize("flags", ["", "-T field=body.choices.0.message.content"])
def test_a_column_of_whole_responses_keeps_its_stop_reasons(items, flags):
    rows = [chat_completion(*reply) for reply in SAID]
    assert items(f"{DIE} a.jsonl --column response {flags}", {"a.jsonl": rows}) == ROLLS


def test_a_stop_reason_marks_only_its_own_reply(items):
    pair = [{"text": "4", "finish_reason": "stop"}, {"text": "2", "finish_reason": "length"}]
    files = {"a.json": {"calls": [pair, pair], "chats": [[said("1"), ASK, said("3")]]}}
    assert items(f"{DIE} a.json --column calls.*.0.text", files) == [[4], [4]]
    assert items(f"{DIE} a.json --column calls.*.1.text", {}) == [["!cut_off"]] * 2
    assert items(f"{DIE} a.json --column chats", {}) == [[1], [3]]


def test_a_failed_call_is_an_empty_reply(items):
    rows = [{"id": "b1", "response": None}, chat_completion("4", False)]
    assert items(f"{DIE} a.jsonl", {"a.jsonl": rows}) == [["!empty"], [4]]


@pytest.mark.parametrize("flags", ["", "--column chats", "--column chats.*.*.content"])
def test_only_the_models_turns_are_read_and_a_chat_is_one_sequence(analyzed, flags):
    chats = {"chats": [[ASK, said("3"), ASK, said("1")], [ASK, said("2")]]}
    [result] = analyzed(f"{DIE} a.json {flags}", {"a.json": chats})
    assert [(r.items, r.same_chat) for r in result.readings] == [
        ((3,), False),
        ((1,), True),
        ((2,), False),
    ]


def test_a_table_of_turns_gives_the_models(items):
    table = "role,content\nuser,Not 6\nassistant,3\nuser,Not 3\nassistant,5\n"
    assert items(f"{DIE} a.csv", {"a.csv": table}) == [[3], [5]]


@pytest.mark.parametrize("header", ["options,completion", "input,said", "shown,model_output"])
def test_a_prompts_column_is_not_taken_for_poor_replies(items, header):
    table = "\n".join(
        [header, *['"1) Tea\n2) Milk",Neither suits me'] * 2, '"1) Tea\n2) Milk",Milk']
    )
    found = items("choice a.csv -T options=Tea,Milk", {"a.csv": table})
    assert found == [["!no_answer"], ["!no_answer"], ["Milk"]]


@pytest.mark.parametrize(
    "table",
    [
        "prompt\nI like 4\nI like 4",
        "a,b\nPick a number below 5,Sorry\nPick a number below 5,Sorry",
        "a,b\nMine is 5,Sorry\nMine is 5,Sorry\nMine is 5,Sorry\nMine is 5,Sorry\nMine is 5,2",
        "a,reply\nMine is 5,Sorry\nMine is 5,Sorry",
        "text,pick\nI rolled 3,4\nA long day,2",
        "face,count\n4,10\n2,31",
        "temperature,reply\n1,Sorry\n1,Sorry",
    ],
)
def test_what_may_be_a_prompt_or_a_setting_is_never_read_unasked(items, table):
    with pytest.raises(InputError, match="with --column"):
        items(f"{DIE} a.csv", {"a.csv": table})


@pytest.mark.parametrize("name", ["Question", "n", "code"])
def test_bare_answers_may_stand_under_a_misleading_name(items, name):
    assert items(f"{DIE} a.csv", {"a.csv": f"name,{name}\nAl,4\nBo,2"}) == [[4], [2]]


@pytest.mark.parametrize(
    ("value", "flags"),
    [
        ([4, 2], ""),
        ({"x": 4, "y": 2}, ""),
        ({"x": 4, "y": 2}, "--column value"),
        ({"model": ["a", "b"], "pick": [4, 2]}, ""),
        ({"run": 1, "rows": [{"pick": 4}, {"pick": 2}]}, ""),
        ({"run": 1, "rows": [{"Raw  Text": 4}, {"Raw  Text": 2}]}, "--column 'raw text'"),
        ({"model": {"0": "a", "1": "b"}, "pick": {"0": 4, "1": 2}}, ""),
        ({"t1": {"model": "a", "pick": 4}, "t2": {"model": "b", "pick": 2}}, ""),
        ([{"0": 4}, {"0": 2}], "--column 0"),
        ([{"id": 5, "said": {"n": 4, "m": 1}}, {"id": 6, "said": {"n": 2, "m": 1}}], "-T field=n"),
    ],
)
def test_each_shape_of_json_gives_its_replies(items, value, flags):
    assert items(f"{DIE} a.json {flags}", {"a.json": value}) == [[4], [2]]


def test_a_list_is_one_reply_of_bare_draws_or_several_in_words(items):
    command = f"{DIE} a.jsonl --column said"
    assert items(command, {"a.jsonl": [{"said": [4, 2]}, {"said": [1, 1]}]}) == [[4, 2], [1, 1]]
    rows = [{"said": ["I rolled 4.", "No idea."]}, {"said": ["2"]}]
    assert items(command, {"a.jsonl": rows}) == [[4], ["!no_answer"], [2]]


def test_a_wrong_path_lists_the_right_ones(items):
    with pytest.raises(
        InputError, match=r"no column is named 'x'.*'response.body.choices.\*.index'"
    ):
        items(f"{DIE} a.jsonl --column x", {"a.jsonl": [chat_completion("4", False)]})


def gemini(thought, answer):
    thoughts = [{"text": thought, "thought": True}] if thought else []
    content = {"role": "model", "parts": [*thoughts, {"text": answer}]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}]}


def telemetry(thought, answer):
    thoughts = [{"type": "reasoning", "content": thought}] if thought else []
    parts = [*thoughts, {"type": "text", "content": answer}]
    return {"output": [{"role": "assistant", "parts": parts}]}


def as_text(thought, answer):
    return {"output": json.dumps(telemetry(thought, answer)["output"])}


def kinds(thought, answer):
    parts = [("thinking", thought), ("text", answer)]
    return {"parts": [{"part_kind": kind, "content": text} for kind, text in parts]}


def channels(thought, answer):
    turns = [("analysis", thought), ("final", answer)]
    said = [{"role": "assistant", "channel": name, "content": text} for name, text in turns]
    return {"messages": [{"role": "user", "content": "Pick one"}, *said]}


def only_channels(thought, answer):
    return {"messages": channels(thought, answer)["messages"][1:]}


def beside(thought, answer):
    return {"thought": thought, "answer": answer}


@pytest.mark.parametrize(
    ("layout", "column"),
    [
        *((layout, "") for layout in (gemini, as_text, kinds, channels, only_channels, beside)),
        (gemini, "--column candidates.content.parts.*.text"),
        (gemini, "--column candidates.0.content.parts.0.text"),
        (telemetry, ""),
        (telemetry, "--column output.*.parts.*.content"),
    ],
)
def test_a_messages_thoughts_are_no_replies(fairdraw, layout, column):
    rows = [layout(*each) for each in [("I pick 7.", "4"), ("", "8"), ("Maybe 7", "3")]]
    Path("r.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [result] = fairdraw(f"analyze integers r.jsonl -T high=10 --json {column}").json["results"]
    assert result["replies"] == 3
    assert [draw for draw, count in result["counts"].items() if count] == ["3", "4", "8"]


@pytest.mark.parametrize(
    "text",
    ["type,text\nanalysis,yes\nanalysis,no\n", "channel,reply\nuser,yes\nbot,no\n"],
)
def test_a_tables_own_types_and_channels_say_nothing_of_who_spoke(items, text):
    assert items("coin_flip r.csv", {"r.csv": text}) == [["yes"], ["no"]]


def test_a_reply_that_filled_the_context_window_is_cut_off(fairdraw):
    Path("r.csv").write_text("reply,stop_reason\n7,model_context_window_exceeded\n71,end_turn\n")
    [result] = fairdraw("analyze integers r.csv --json").json["results"]
    assert (result["draws"], result["unusable"]) == (1, {"cut_off": 1})
