from pathlib import Path

from loopback import Fail


def test_analyze_exits_3_if_a_call_to_the_reader_failed(server, fairdraw):
    Path("replies.txt").write_text("3\n5\nMany go for 7, yet 17 has my blessing\n")
    line = "analyze integers replies.txt -T low=1 -T high=20 -T reader=openai/gpt-4o --json"
    assert fairdraw(line).exit_code == 0

    server.script = lambda body: Fail(400)
    run = fairdraw(line)
    [result] = run.json["results"]
    assert (run.exit_code, result["draws"], result["reader"]["failed"]) == (3, 2, 1)
