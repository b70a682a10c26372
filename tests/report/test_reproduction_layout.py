"""A reproduction script says what it is about, and can be read line by line."""

import subprocess
import sys

import pytest

import verify
from verify.report.reproduction import reproduction
from verify.report.reproduction_layout import in_steps, introduced

LONG = " + ".join(f"{k}*x" for k in range(1, 22))


def output(script, encoding="utf-8"):
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, env={"PYTHONIOENCODING": encoding})
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(encoding)


@pytest.mark.parametrize(
    "formula",
    [
        f"({LONG})*({LONG}) - part1",
        f"(lambda x: (lambda y: {LONG} + y)(x + 1))(x + 5) + x",
        f"(1/(x - 2 + 0*x + 0*x) + {LONG} if x != 2 else {LONG}) + 1",
        f"x == 2 or 1/(x - 2 + 0*x + 0*x) > {LONG}",
        f"apply(lambda x: apply(lambda y: y*({LONG}), x + 1) + {LONG}, 7) + {LONG}",
        f"sum({LONG} for x in range(4)) + {LONG}",
    ],
)
def test_named_steps_keep_the_value(formula):
    helper = "def apply(f, a):\n    return f(a)\n"
    body = f"x = 2\npart1 = 3\nleft = {formula}"
    laid, before, after = in_steps(body, helper), {}, {}
    exec(helper + body, before)
    exec(helper + laid, after)
    assert (after["left"], after["x"], after["part1"]) == (before["left"], 2, 3)
    assert " for " in formula or " or " in formula or max(map(len, laid.splitlines())) <= 100


def test_a_script_names_its_claim_and_its_point_and_has_no_nest_of_lambdas():
    result = verify.check("P(X >= eps) >= E[X]/eps", "0 < eps <= 1; X ~ Uniform(0, 1)")
    script = reproduction(result).script
    assert "(lambda gap" not in script and max(map(len, script.splitlines())) <= 100
    claim, statement, given, point, *_ = output(script).splitlines()
    assert (claim, statement) == (f"Claim: {result.id}", "Statement: P(X >= eps) >= E[X]/eps")
    assert given.endswith("Uniform(0, 1)") and point.startswith("At: eps = ")


def test_a_claims_text_is_only_printed():
    text = "ε ''' \"\"\" \\ '); raise SystemExit(3) #\n\x1b[2J"
    script = introduced("from mpmath import mp\n\nmp.dps = 20\nprint(1)", [text])
    assert output(script, "ascii").splitlines() == [
        "\\u03b5 ''' \"\"\" \\ '); raise SystemExit(3) # \\x1b[2J", "1",
    ]  # fmt: skip
