import pytest

from fairdraw.formats.eval_log import FunctionCall, Reply, Spec
from fairdraw.formats.scores import as_metadata, from_metadata
from fairdraw.scorers.readings import read_reply
from fairdraw.stats import Options
from fairdraw.stats.spaces import Space


def test_a_subclass_of_a_space_does_not_take_over_the_stored_ones():
    class Mine(Options):
        pass

    assert type(Space.from_json(Mine().to_json())) is Options
    with pytest.raises(TypeError, match="options"):
        type("Other", (Options,), {"kind": "options"})


def test_a_context_and_a_tool_call_pass_from_the_log_to_the_reading():
    spec = Spec(target=Options(["buy", "sell"]).to_json(), field="order.side")
    calls = [FunctionCall(name="order", arguments={"side": "sell", "why": "not buy"})]
    reply = Reply(text="buy", tool_calls=calls, context={"persona": "a retiree"})
    stored = Reply.model_validate(reply.model_dump(mode="json", exclude_defaults=True))
    [reading] = from_metadata(1, as_metadata([read_reply(spec, stored)]))
    assert (reading.items, reading.context) == (("sell",), {"persona": "a retiree"})
