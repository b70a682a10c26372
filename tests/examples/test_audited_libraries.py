import runpy
from functools import partial
from pathlib import Path

import pytest

from verify import audit

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_opendp_is_not_refuted_at_the_loss_that_its_maps_state():
    pytest.importorskip("opendp")
    example = runpy.run_path(str(EXAMPLES / "audit_opendp.py"))
    for name, pair, distance in [
        ("laplace", (0, 1), 1.0),
        ("top_two", ([0] * 4, [1, 1, -1, -1]), 1),
    ]:
        stated = example[f"{name}_measurement"]().map(distance)
        found = audit(example[name], pairs=[pair], epsilon=stated, draws=2000)
        assert found.verdict != "refuted"
        assert found.epsilon_lower > 0


def test_diffprivlibs_linear_regression_is_refuted(monkeypatch):
    regression = pytest.importorskip("diffprivlib.models.linear_regression")
    # A fit that runs off to infinity takes half a second to get there. A few steps show the way.
    monkeypatch.setattr(
        regression, "minimize", partial(regression.minimize, options={"maxiter": 2})
    )
    example = runpy.run_path(str(EXAMPLES / "audit_diffprivlib.py"))
    found = audit(example["slope"], pairs=example["PAIRS"], epsilon=1, draws=250)
    assert found.verdict == "refuted"
