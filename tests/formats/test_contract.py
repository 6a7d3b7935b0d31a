"""A program written against a release keeps working. Never edit a snapshot to make this pass."""

import re
import runpy
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).parent
contract = SimpleNamespace(**runpy.run_path(str(HERE / "contract.py")))
RELEASES = sorted(int(path.name) for path in HERE.iterdir() if path.name.isdigit())

# A change that users gain by, with its upgrade step in the changelog.
MORE_DRAWS = {
    "The default was 100 draws a prompt, and is now 200": (
        r"task \w+: usual epochs changed its default from 100 to 200"
    )
}
EXCEPTIONS = {
    1: {
        **MORE_DRAWS,
        # The second release changed these, and can't change them back without breaking its own.
        "A score's value in the log was JSON text, and is now the number of draws": (
            r"log: \w+: score\.value changed from string to number"
        ),
        "A cell of under 20 draws had a randomness score, and now has none": (
            r"(audits_df 1: |(run|report 1|report out): \w+: results\[\]\.)"
            r"(randomness|measures\.estimated_bits) changed from (null\|)?number to null"
        ),
    },
    2: MORE_DRAWS,
    3: MORE_DRAWS,
}


def snapshot(release):
    return contract.loads((HERE / str(release) / "contract.json").read_text(encoding="utf-8"))


def test_all_that_each_release_offered_is_still_offered():
    # One test for all releases, so that only one worker pays for the description.
    now, unexpected = contract.describe(), []
    for release in RELEASES:
        found = contract.breaks(snapshot(release), now)
        for name, pattern in EXCEPTIONS.get(release, {}).items():
            others = [line for line in found if not re.fullmatch(pattern, line)]
            if others == found:
                unexpected.append(f"release {release}: this exception is not needed: {name}")
            found = others
        unexpected += [f"release {release}: {line}" for line in found]
    manual = (HERE.parents[1] / "docs/reference/python.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(fairdraw[.\w]*)` \|(.*)", manual, re.M)
    names = {f"{module}.{name}" for module, row in rows for name in re.findall(r"`(\w+)[(`]", row)}
    assert len(names) >= 7
    unexpected += [f"{name} is in the manual but not offered" for name in names - {*now["calls"]}]
    assert not unexpected, "\n".join(unexpected)


AUDIT, RUN, RESULT = "fairdraw.stats.audit", "$ fairdraw run", "report 2: choice"
GONE = object()


def after(*keys, value):
    """The breaks if the second release had one entry changed."""
    then = snapshot(2)
    place = now = deepcopy(then)
    for key in keys[:-1]:
        place = place[key]
    if value is GONE:
        del place[keys[-1]]
    else:
        place[keys[-1]] = value
    return contract.breaks(then, now)


@pytest.mark.parametrize(
    ("keys", "value", "said"),
    [
        (("calls", AUDIT), GONE, f"{AUDIT} is gone"),
        (("calls", AUDIT, "alpha"), GONE, "alpha is gone"),
        (("calls", AUDIT, "alpha", "default"), "0.05", "alpha changed its default from 0.01 to"),
        (("calls", AUDIT, "alpha", "required"), True, "alpha is now required"),
        (("calls", AUDIT, "more"), {"required": True}, "more is now required"),
        (("calls", AUDIT, "replies", "position"), 2, "replies changed its position from 1 to 2"),
        (("calls", AUDIT, "replies", "keyword"), GONE, "replies changed its keyword"),
        (("calls", "task quiz", "usual epochs", "default"), 50, "epochs changed its default"),
        (("calls", RUN, "--seed"), GONE, "--seed is gone"),
        (("calls", RUN, "--seed", "default"), 0, "--seed changed its default from None to 0"),
        (("calls", RUN, "--json", "values"), 1, "--json changed its values from 0 to 1"),
        (("calls", RUN, "--model", "repeats"), GONE, "--model changed its repeats"),
        (
            ("calls", "$ fairdraw nist", "--format", "choices"),
            ["auto", "text", "bytes"],
            "--format no longer takes unpacked",
        ),
        (("outputs", RESULT, "results[].shares.*.low"), GONE, "shares.*.low is gone"),
        (("outputs", RESULT, "results[].draws"), "string", "draws changed from number to string"),
        (("outputs", RESULT, "results[].draws"), "number|string", "draws changed from number"),
        (("outputs", RESULT, "results[].counts"), "null", "counts changed from object to null"),
        (("outputs", "log: quiz", "score.value"), "string", "score.value changed from number"),
        (("outputs", "log: quiz", "metrics.distance"), GONE, "metrics.distance is gone"),
        (("outputs", "report out: draws.csv", "draw"), GONE, "draws.csv: draw is gone"),
    ],
)
def test_a_break_is_named(keys, value, said):
    [line] = after(*keys, value=value)
    assert (line.startswith(keys[1]), said in line) == (True, True), line


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (("calls", "fairdraw.more"), {"needed": {"position": 0, "required": True}}),
        (("calls", AUDIT, "more"), {"keyword": True, "default": "None"}),
        (("calls", AUDIT, "replies"), {"position": 1, "keyword": True, "default": "()"}),
        (("calls", RUN, "--more"), {"values": 1}),
        (("calls", RUN, "--seed", "repeats"), True),
        (("outputs", RESULT, "results[].more"), "number"),
        (("outputs", RESULT, "results[].variety"), "object"),
        (("outputs", RESULT, "results[].warnings[]"), GONE),
    ],
)
def test_an_addition_is_no_break(keys, value):
    assert after(*keys, value=value) == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_snapshot_is_as_the_script_writes_it(release):
    text = (HERE / str(release) / "contract.json").read_text(encoding="utf-8")
    assert contract.dumps(contract.loads(text)) == text
