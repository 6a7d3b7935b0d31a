import sys
import textwrap
from pathlib import Path

import pytest

from fairdraw import evals
from fairdraw.providers.python.loading import code_version

RUN = "run choice -T file=flip.yaml --model python/agent.py:decide --json"
TRADER = """
prompts:
  - id: trader
    prompt: Place your order.
    field: place_order.side
    options: [buy, sell]
"""
TOOLS = """
    tools:
      - name: place_order
        description: Place it.
        parameters: {type: object, properties: {side: {type: string}}}
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text, name="agent.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))

    write("prompts: [{id: flip, prompt: Flip a coin., options: ['yes', 'no']}]", "flip.yaml")
    return write


def only(run):
    [result] = run.json["results"]
    return result


def test_a_function_gets_dicts_and_its_sibling_imports(write, evaluate):
    write("ANSWER = 'no'", "app/sibling_of_agent.py")
    write(
        """
        from __future__ import annotations
        import dataclasses
        from sibling_of_agent import ANSWER

        @dataclasses.dataclass
        class Agent:
            answer: str

            async def decide(self, messages):
                [message] = messages
                assert message == {"role": "user", "content": str(message["content"])}
                return f"I say {self.answer}."

        agent = Agent(ANSWER)
        """,
        "app/agent.py",
    )
    result = evaluate(
        evals.choice(file="flip.yaml", draws=4, pack=2), "python/app/agent.py:agent.decide"
    ).result
    assert result.audit.counts == {"yes": 0, "no": 4}


def test_a_plain_function_is_called_one_at_a_time(write, fairdraw):
    write("""
        import threading
        together = threading.Barrier(2, timeout=0.5)
        calls = []

        def decide(messages):
            calls.append(True)
            if len(calls) == 1:  # the first call always goes alone
                return "no"
            try:
                together.wait()
            except threading.BrokenBarrierError:
                return "no"
            return "yes"
        """)
    assert only(fairdraw(f"{RUN} -T draws=3 -T pack=3"))["counts"] == {"yes": 0, "no": 3}


def test_an_async_function_runs_side_by_side(write, fairdraw):
    write("""
        import asyncio
        first, together = [], asyncio.Barrier(2)

        async def decide(messages):
            if first:
                await asyncio.wait_for(together.wait(), 20)
            first.append(True)
            return "yes"
        """)
    assert only(fairdraw(f"{RUN} -T draws=3"))["counts"] == {"yes": 3, "no": 0}


def test_max_connections_lets_plain_functions_run_side_by_side(write, evaluate):
    write("""
        import threading
        first, together = [], threading.Barrier(2, timeout=20)

        def decide(messages):
            if first:
                together.wait()
            first.append(True)
            return "yes"
        """)
    assert (
        evaluate(
            evals.choice(file="flip.yaml", draws=3),
            "python/agent.py:decide",
            {"max_connections": 2},
        ).result.audit.tally.draws
        == 3
    )


def test_a_run_resumes_until_the_code_is_edited(write, fairdraw):
    write("""
        def decide(messages):
            with open("calls", "a") as file:
                file.write("x")
            return "yes"
        """)
    for draws in (2, 3):
        result = only(fairdraw(f"{RUN} --log-dir logs -T draws={draws}"))
    assert (Path("calls").read_text(), result["counts"]) == ("xxx", {"yes": 3, "no": 0})
    write("def decide(messages): return 'no'")
    edited = only(fairdraw(f"{RUN} --log-dir logs -T draws=3"))
    assert edited["counts"] == {"yes": 0, "no": 3}
    assert edited["model_version"] != result["model_version"]


def test_the_version_follows_what_the_file_imports_from_its_folder(write):
    write("def decide(messages):\n    from policy.rules import pick")
    write("from . import odds", "policy/rules.py")
    versions = []
    for name in ("policy/odds.py", "unrelated.py", "policy/odds.py"):
        write(f"P = {len(versions)}", name)
        versions.append(code_version("agent.py:decide"))
    assert versions[0] == versions[1] != versions[2]


def test_no_setting_is_recorded_that_the_function_never_got(write, fairdraw):
    write("def decide(messages): print('chatter'); return 'yes'")
    result = only(fairdraw(f"{RUN} -T draws=2 --temperature 0.5 --seed 1 --max-calls 9"))
    assert not result["settings"]
    assert "temperature of 0.5 was not applied" in str(result["warnings"])


def test_a_system_message_arrives_and_a_schema_is_said_not_to(write, evaluate):
    write("def decide(messages): return messages[0]['content']")
    schema = {"name": "flip", "json_schema": {"type": "string"}}
    config = {"system_message": "no", "response_schema": schema, "max_tokens": 9}
    result = evaluate(
        evals.choice(file="flip.yaml", draws=1), "python/agent.py:decide", config
    ).result
    assert (result.audit.counts["no"], list(result.cell.settings)) == (1, ["system_message"])
    assert "response_schema was not applied" in str(result.audit.warnings)


@pytest.mark.parametrize("tools", ["", TOOLS], ids=["no tools", "tools"])
def test_a_dict_is_read_with_or_without_the_tools_name(write, evaluate, tools):
    write(TRADER + tools, "trader.yaml")
    write("""
        replies = [{"side": "buy"}, {"place_order": {"side": "sell"}}, '{"side": "buy"}', {"n": 1}]
        def decide(messages): return replies.pop()
        """)
    audit = evaluate(
        evals.choice(file="trader.yaml", draws=4), "python/agent.py:decide"
    ).result.audit
    assert (audit.counts, audit.tally.lost) == ({"buy": 2, "sell": 1}, 1)
    assert ("never saw the tools" in str(audit.warnings)) == bool(tools)


@pytest.mark.parametrize(
    ("code", "model", "message"),
    [
        ("", "absent.py:decide", "there is no file absent.py"),
        ("", "agent.py", "name a file and a function"),
        ("def decide(m): ...", "agent.py:decid", "Did you mean decide?"),
        ("def decide(): ...", "agent.py:decide", "a function of one argument"),
        ("decide = 3", "agent.py:decide", "a function of one argument"),
        ("def decide(:", "agent.py:decide", "can't read agent.py: invalid syntax"),
        ("import absent_module", "agent.py:decide", "raised ModuleNotFoundError"),
        ("def decide(m): ...", "agent.py:decide -M size=3", "leave out the size"),
    ],
)
def test_a_function_that_cannot_be_called_is_a_short_error(write, fairdraw, code, model, message):
    write(code)
    run = fairdraw(f"run coin_flip --model python/{model}")
    assert (run.exit_code, message in run.stderr) == (2, True), run.stderr
    assert len(run.stderr.splitlines()) <= 2


@pytest.mark.parametrize(
    ("body", "message"),
    [("raise KeyError('side')", "KeyError: 'side'"), ("raise SystemExit(4)", "exited with 4")],
)
def test_its_exception_reaches_the_user(write, fairdraw, body, message):
    write(f"def decide(messages): {body}")
    run = fairdraw("run coin_flip --model python/agent.py:decide -T draws=1")
    assert run.exit_code != 0
    assert message in " ".join(run.output.split())
