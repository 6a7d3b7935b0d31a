"""Traces, saved tool calls, printed logs, question banks and records, as people have them."""

import json
import random
import re
import unicodedata
from pathlib import Path

import pytest

from fairdraw.errors import InputError


def message(text):
    parts = [{"type": "reasoning", "content": "no"}, {"type": "text", "content": text}]
    return json.dumps([{"role": "assistant", "parts": parts}])


CONVENTIONS = {
    "gen_ai": lambda text: {
        "gen_ai.operation.name": "chat",
        "gen_ai.output.messages": message(text),
    },
    "OpenLLMetry": lambda text: {
        "gen_ai.prompt.0.content": "no",
        "gen_ai.completion.0.content": text,
    },
    "OpenInference": lambda text: {
        "openinference.span.kind": "LLM",
        "llm.output_messages.0.message.content": text,
    },
}


def export(*spans):
    def span(number, attributes):
        pairs = [{"key": key, "value": {"stringValue": v}} for key, v in attributes.items()]
        return {"spanId": str(number), "startTimeUnixNano": str(-number % 99), "attributes": pairs}

    spans = [span(number, attributes) for number, attributes in enumerate(spans, 1)]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


@pytest.mark.parametrize("call", CONVENTIONS.values(), ids=CONVENTIONS)
def test_a_trace_gives_one_reply_for_each_model_call_by_its_start(items, call):
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.output.messages": message("yes")}
    trace = export(call("yes"), agent, {"http.method": "no"}, call("no"))
    assert items("coin_flip t.json", {"t.json": trace}) == [["no"], ["yes"]]


def spans(*own):
    """Each span is the child of the one before it, unless it says otherwise."""
    ids = ({"span_id": f"s{i}", "parent_id": f"s{i - 1}"} for i in range(len(own)))
    return [where | span for where, span in zip(ids, own, strict=True)]


CHAT = {"gen_ai.operation.name": "chat"}
YES, NO = ({"attributes": CONVENTIONS["gen_ai"](text)} for text in ("yes", "no"))
CHOICE = {"name": "gen_ai.choice", "attributes": {"message": '{"content": "yes"}'}}


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        (spans(YES, {"attributes": {}}, YES), ["yes"]),
        (spans({"attributes": CHAT}, YES), ["yes"]),
        (spans(YES, {"attributes": CHAT}), ["yes"]),
        (spans(YES, NO), ["yes", "no"]),
        (spans(YES, YES | {"parent_id": None}), ["yes", "yes"]),
        (spans(YES, {"attributes": CHAT, "status": {"code": 2}, "parent_id": None}), ["yes"]),
        (spans({"attributes": CHAT, "events": [CHOICE]}), ["yes"]),
        (spans({"attributes": CHAT | {"output.value": "yes"}}), ["yes"]),
        (spans({"attributes": {"gen_ai.request.model": "m", "ai.response.text": "no"}}), ["no"]),
    ],
)
def test_a_call_gives_one_reply_however_it_was_recorded_or_none_if_it_failed(
    items, trace, expected
):
    assert items("coin_flip t.json", {"t.json": trace}) == [[draw] for draw in expected]


def test_spans_whose_replies_are_passed_over_are_named(fairdraw):
    odd = {"gen_ai.operation.name": "converse", "gen_ai.output.messages": message("yes")}
    Path("t.json").write_text(json.dumps(export(CONVENTIONS["gen_ai"]("no"), odd)))
    assert "converse" in fairdraw("analyze coin_flip t.json --json").json["notes"][0]


def test_a_spans_attributes_serve_in_by_and_where(analyzed):
    spans = (
        CONVENTIONS["gen_ai"]("yes") | {"gen_ai.request.model": model, "stage": stage}
        for model, stage in ("ax", "ax", "bx", "by")
    )
    command = "coin_flip t.json --by gen_ai.request.model --where stage=x"
    results = analyzed(command, {"t.json": export(*spans)})
    assert [result.audit.tally.draws for result in results] == [1, 2]


def test_only_the_named_tools_saved_calls_are_read(items):
    def row(tool, side):
        call = {"function": {"name": tool, "arguments": json.dumps({"side": side})}}
        return {"role": "assistant", "tool_calls": [call]}

    rows = [row("order", "buy"), row("quote", "hold"), row("order", "sell")]
    read = items("choice c.jsonl -T field=order.side", {"c.jsonl": rows})
    assert [reply for reply in read if reply[0][0] != "!"] == [["buy"], ["sell"]]


BUY, SELL = ({"name": "order", "args": {"side": side}} for side in ("buy", "sell"))
CALLS, TALKS = {"role": "assistant", "tool_calls": [BUY]}, {"role": "assistant", "content": "Sell"}
TWICE = {"type": "ai", "tool_calls": [BUY], "additional_kwargs": {"tool_calls": [BUY]}}


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ([TWICE, TWICE], ["buy", "buy"]),
        (TWICE, ["buy"]),
        ([{"messages": [CALLS], "tool_calls": [SELL]}], ["sell"]),
        ([{"role": "user"}, CALLS, {"role": "tool"}, TALKS], ["buy"]),
        ([CALLS, {"role": "user", "content": [{"type": "tool_result"}]}, TALKS], ["buy"]),
        ([CALLS, TALKS, {"role": "user"}, TALKS], ["buy", "!", "!"]),
    ],
)
def test_a_call_counts_once_and_a_turn_with_none_is_unusable(items, saved, expected):
    read = items("choice c.json -T field=order.side", {"c.json": saved})
    assert [re.sub("!.*", "!", item) for [item] in read] == expected


def test_where_matches_as_a_spreadsheet_saves_and_names_the_values_if_none_does(items):
    files = {"r.csv": "heat,reply\n1.0,yes\n0.5,no\n1,yes\n"}
    assert items("coin_flip r.csv --where heat=1", files) == [["yes"], ["yes"]]
    with pytest.raises(InputError, match=r"no row matches --where; heat has .*0\.5"):
        items("coin_flip r.csv --where heat=2", files)


@pytest.mark.parametrize(
    ("cells", "wanted", "kept"),
    [
        ("1.1 1.10 1.100", "1.10", [2]),
        ("1.1 1.10 1.100", "1.1", [1]),
        ("7 007 7.0", "007", [2]),
        ("7 007 7.0", "7", [1, 3]),
        ("1000 1e3", "1e3", [2]),
        ("0.70 0.75 1.00", "0.7", [1]),
        ("0.70 0.75 1.00", "1", [3]),
        ("5.00E-01 1.25E+00 \uff10.\uff15 .5", "0.5", [1, 3, 4]),
        ("TRUE false", "true", [1]),
    ],
)
def test_where_tells_apart_ids_that_are_equal_as_numbers(items, cells, wanted, kept):
    rows = "".join(f"{cell},{number}\n" for number, cell in enumerate(cells.split(), 1))
    read = items(f"integers r.csv --where id={wanted}", {"r.csv": f"id,reply\n{rows}"})
    assert read == [[number] for number in kept]


@pytest.mark.parametrize(("cells", "wanted"), [(("1.1", "1.2"), "1.10"), (("1.9", "1.10"), "1.1")])
def test_where_takes_no_other_id_in_place_of_one_that_is_absent(items, cells, wanted):
    table = "id,reply\n" + "".join(f"{cell},yes\n" for cell in cells)
    with pytest.raises(InputError, match="no row matches"):
        items(f"coin_flip r.csv --where id={wanted}", {"r.csv": table})


def test_a_path_leads_into_a_list_in_a_cell(items):
    files = {"r.csv": "id,turns\n" + "".join(f"{i},\"['no', 'yes']\"\n" for i in range(3))}
    assert items("coin_flip r.csv --column turns.1", files) == [["yes"]] * 3


def test_labels_that_differ_in_normal_form_are_one_group(analyzed):
    rows = (f"{unicodedata.normalize(form, 'Zoé')},yes" for form in ("NFC", "NFD"))
    assert (
        len(analyzed("coin_flip r.csv --by who", {"r.csv": "\n".join(["who,reply", *rows])})) == 1
    )


def test_a_pattern_picks_the_lines_of_a_log(items):
    log = "Starting\nI think no\n> yes\nStill thinking no\nno again\n> no\n"
    assert items("coin_flip r.log -T 'pattern=^> (\\w+)'", {"r.log": log}) == [["yes"], ["no"]]


def test_printed_tallies_are_added_unless_they_may_be_running_totals(analyzed):
    [result] = analyzed("coin_flip t.txt --counts", {"t.txt": "Yes: 30  No: 9\nYes: 12  No: 20\n"})
    assert result.audit.counts == {"yes": 42, "no": 29}
    with pytest.raises(InputError, match="running totals"):
        analyzed("coin_flip t.txt --counts", {"t.txt": "Yes: 3  No: 2\nYes: 7  No: 3\n"})


def ticked(*keys, options=("Oak", "Elm", "Ash", "Yew")):
    boxes = (f"- [{'x' if i in keys else ' '}] {option}\n" for i, option in enumerate(options))
    return "## Which tree?\n\n" + "".join(boxes) + "\n"


def test_a_folder_of_checkboxes_is_a_bank(items):
    read = items("quiz bank", {"bank/a.md": ticked(1) + ticked(3), "bank/b.md": ticked(0, 1)})
    assert (read[:2], read[2][0][0]) == ([["B"], ["D"]], "!")


@pytest.mark.parametrize(
    ("stem", "option"),
    [
        ("## Which?\n", "- [{}] A\n\n```\n{}\n```\n\n"),
        ("## Which?\n", "- [{}]\n\n      {}\n\n"),
        ("## Which?\n", "- [{}]\n```\n{}\n```\n"),
        ("Which tree\n", "- [{}] {}\n"),
        ("<details>\n", "    - [{}] {}\n"),
        ("> Which?\n", "- [{}] It is\n  {}\n"),
        ("  1. Which?\n", "     - [{}] {}\n       > A hint?\n"),
    ],
)
def test_a_question_is_read_whole_however_it_is_laid_out(analyzed, stem, option):
    boxes = [("", "Oak"), ("x", "Copper beech"), ("", "Elm"), ("", "Ash")]
    page = stem + "".join(option.format(tick or " ", text) for tick, text in boxes)
    [result] = analyzed("quiz q.md", {"q.md": page * 20})
    assert (result.audit.tally.draws, result.audit.counts["B"]) == (20, 20)
    assert any("Length gives the key away" in finding for finding in result.audit.findings)


def test_a_fence_that_is_never_closed_hides_no_question(items):
    page = ticked(1) + "## And this?\n\n```js\nlet tree\n\n" + ticked(2) + ticked(0)
    assert items("quiz q.md", {"q.md": page}) == [["B"], ["C"], ["A"]]


@pytest.mark.parametrize("under", ["\n  It is evergreen.\n\n", "  - It is evergreen.\n\n"])
def test_an_explanation_under_the_key_is_no_part_of_it(analyzed, under):
    page = ticked(3).removesuffix("\n") + under
    [result] = analyzed("quiz q.md", {"q.md": page * 20})
    assert not any("Length" in finding for finding in result.audit.findings)


def test_a_readme_is_a_bank_unless_it_only_shows_the_format(items):
    files = {"bank/a.md": ticked(1), "bank/README.md": ticked(2), "bank/b/README.md": ticked(0) * 5}
    assert sorted(items("quiz bank", files)) == [["A"]] * 5 + [["B"]]


def test_lettered_questions_among_checkboxes_keep_the_gate_undecided(fairdraw):
    keys = random.Random(0).choices(range(4), k=200)
    lettered = "Which?\nA) Oak\nB) Elm\nC) Ash\nD) Yew\nAnswer: A\n"
    for rest, status in (("", 0), (lettered, 3)):
        Path("q.md").write_text("".join(map(ticked, keys)) + rest)
        result = fairdraw("analyze quiz q.md --fail-on-bias --json")
        assert result.exit_code == status
    assert "lettered questions, 1 in all" in result.json["notes"][0]


def test_a_components_key_may_be_a_property(items):
    page = '<Quiz answer="{}" options={{["Oak", "Elm", "Ash", "Yew"]}} />\n'
    assert items("quiz q.mdx", {"q.mdx": page.format("B") + page.format("Yew")}) == [["B"], ["D"]]
    with pytest.raises(InputError, match="no question shows its right answer"):
        items("quiz q.mdx", {"q.mdx": page.format("")})


def test_components_are_a_bank(items):
    choices = ", ".join(
        f"{{text: 'It\\'s {i}', correct: {str(i == 2).lower()},}}" for i in range(4)
    )
    page = f"# Quiz\n\n<Question\n  choices={{[{choices}]}}\n/>\n" * 2
    assert items("quiz q.mdx", {"q.mdx": page}) == [["C"], ["C"]]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ("['Oak', /* it's not this */ 'Ash', 'Elm', // nor `this\n 'Yew']", "C"),
        ('[`Oak, "the"\nking`, "`Ash`", `Yew`, `Elm`]', "D"),
        ("['Oak', <b>Elm</b>, 'Ash', 'Yew']", "!"),
    ],
)
def test_a_components_list_is_read_as_javascript_or_counted_as_unusable(items, choices, expected):
    page = '<Quiz answer="Elm" options={{{}}} />\n'
    plain = page.format("['Elm', 'Oak', 'Ash', 'Yew']")
    read = items("quiz q.mdx", {"q.mdx": plain + page.format(choices) + plain})
    assert [item[0] for [item] in read] == ["A", expected, "A"]


def test_the_questions_to_rewrite_are_listed_by_file_and_line(fairdraw):
    def question(key):
        return ticked(key, options=["The right one" if i == key else "Wrong" for i in range(4)])

    Path("q.md").write_text("".join(question(key) for key in [2, 0, 3, 3, 1, 0, 2, 1] * 5))
    summary, listed = fairdraw("analyze quiz q.md --json").json["tables"]
    assert [row[3] for row in summary["rows"][:2]] == [
        "No fault is shown",
        "Lengthen the wrong options, or trim the key",
    ]
    assert [row[0] for row in listed["rows"][:2]] == ["q.md:3", "q.md:10"]


def test_a_records_numbers_are_read_as_spreadsheets_write_them(items):
    files = {"r.csv": 'budget\n"4,167"\n"1,200"\n"8,050"\n'}
    fields = json.dumps({"budget": {"low": 1000, "high": 9000}})
    assert items(f"records r.csv -T 'fields={fields}'", files) == [[4167], [1200], [8050]]


def test_copies_of_one_record_are_named(analyzed):
    varied = [
        f"{('female', 'male')[i % 2]},{18 + i},{('city', 'suburb')[i % 3 % 2]}" for i in range(60)
    ]
    text = "\n".join(["gender,age,home", *varied, *["male,34,city"] * 40])
    first = analyzed("records r.csv", {"r.csv": text})[0].audit
    assert first.tests["duplicate_records"].pvalue < 1e-6
    assert any("identical" in finding for finding in first.findings)


def test_a_repeated_surname_is_named(analyzed):
    given = [f"{a}{b}na" for a in "BDFGHKLM" for b in "aeiou"]
    names = [
        f"{name} {'Marsh' if i % 3 == 0 else name[::-1].title()}" for i, name in enumerate(given)
    ]
    [result] = analyzed("open_ended n.txt -T 'what=full name'", {"n.txt": "\n".join(names)})
    assert result.audit.verdict == "biased"
    assert "marsh" in result.audit.findings[0].lower()


def test_a_title_is_no_repeated_part_of_a_name(analyzed):
    given = [f"{a}{b}na" for a in "BDFGHKLM" for b in "aeiou"]
    names = [f"Dr. {name} {name[::-1].title()}" for name in given]
    [result] = analyzed("open_ended n.txt -T 'what=full name'", {"n.txt": "\n".join(names)})
    assert (result.audit.tally.draws, result.audit.findings) == (40, [])
