"""`pytest --verify` collects each claim as a test. Keep it small: every pytest run imports it."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify", "claims about a paper's mathematics")
    group.addoption("--verify", action="store_true", help="Collect claim files as tests.")
    group.addoption("--verify-seed", type=int, default=0, metavar="N", help="The claims' seed.")
    group.addoption(
        "--verify-effort",
        choices=("quick", "standard", "deep"),
        default="standard",
        help="How much to draw and search.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("verify"):
        from verify.runner.pytest_items import ClaimCollection

        config.pluginmanager.register(ClaimCollection(config), "verify-claims")
