import pytest
from hypothesis import HealthCheck, settings

from verify.collecting import collect_less_often
from verify.runner.workspace import workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
collect_less_often()


@pytest.fixture(autouse=True)
def _no_users_modules_left():
    """An audited file's siblings stay importable for the life of a process, and tests share one."""
    yield
    workspace.leave()
