import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inspect_ai.log import EvalSampleSummary
from inspect_ai.scorer import Score

from fairdraw import evals
from fairdraw.errors import InputError
from fairdraw.formats.scores import as_metadata, from_metadata
from fairdraw.stats.data.reading import Reading, Unusable

TEXT = st.text(' \t\n\xa0-"\\aé', max_size=30)
ITEMS = st.lists(TEXT | st.integers() | st.builds(Unusable, st.just("refusal"), TEXT), max_size=5)


@settings(max_examples=30)
@given(ITEMS, st.integers(1, 200))
def test_readings_of_any_length_survive_inspects_summaries(items, replies):
    readings = [Reading(tuple(items), 5, version="a  b", response=["id", "words"])] * replies
    scores = {"draws": Score(value=0, metadata=as_metadata(readings))}
    summary = EvalSampleSummary(id=1, epoch=1, input="", target="", scores=scores)
    assert from_metadata(0, summary.scores["draws"].metadata) == readings


def test_the_value_is_the_number_of_draws_and_a_report_needs_only_summaries(evaluate, monkeypatch):
    monkeypatch.setattr("fairdraw.sources.eval_logs.reading.read_eval_log_sample", None)
    run = evaluate(evals.coin_flip(pack=200, draws=200, prompts="random"), "reference/fair")
    assert run.log.samples[0].scores["draws"].value == run.result.audit.tally.draws == 200


def test_a_newer_score_is_refused():
    with pytest.raises(InputError, match="upgrade"):
        from_metadata(1, {"format": 3})
