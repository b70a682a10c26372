import runpy
from functools import partial
from pathlib import Path
from statistics import median

import pytest

from verify import audit

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "pair", "distance"),
    [("laplace", (0, 1), 1.0), ("top_two", ([0] * 4, [1, 1, -1, -1]), 1)],
)
def test_opendp_is_not_refuted_at_the_loss_that_its_maps_state(name, pair, distance):
    pytest.importorskip("opendp")
    example = runpy.run_path(str(EXAMPLES / "audit_opendp.py"))
    stated = example[f"{name}_measurement"]().map(distance)
    # OpenDP takes no seed, and one audit this small can show next to nothing. The median of five
    # does so a few times in 100,000 runs.
    audits = [audit(example[name], pairs=[pair], epsilon=stated, draws=2000) for _ in range(5)]
    assert all(found.verdict != "refuted" for found in audits)
    assert median(found.epsilon_lower for found in audits) > stated / 10


def test_diffprivlibs_linear_regression_is_refuted(monkeypatch):
    regression = pytest.importorskip("diffprivlib.models.linear_regression")
    # A fit that runs off to infinity takes half a second to get there. A few steps show the way.
    monkeypatch.setattr(
        regression, "minimize", partial(regression.minimize, options={"maxiter": 2})
    )
    example = runpy.run_path(str(EXAMPLES / "audit_diffprivlib.py"))
    found = audit(example["slope"], pairs=example["PAIRS"], epsilon=1, draws=250)
    assert found.verdict == "refuted"
