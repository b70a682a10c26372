from pathlib import Path

import verify

EXAMPLE = Path(__file__).parents[2] / "examples" / "exp3.py"


def test_the_regret_is_proved_from_its_steps_and_holds_in_a_simulation(tmp_path):
    claims = {one.id: one for one in verify.run(EXAMPLE, out=tmp_path, timeout=120).claims}
    assert {one.verdict for one in claims.values()} == {"proved"}
    assert not any(one.assumes or one.warnings for one in claims.values())
    found = {(one.method, one.outcome) for one in claims["thm:regret"].evidence}
    assert ("simulation", "held") in found
