"""`verify run`."""

from typing import Annotated

import typer

from verify.claims.result import Effort
from verify.cli import options

Targets = Annotated[
    list[str],
    typer.Argument(
        metavar="TARGET",
        help="Claim files, folders, ids or globs. Without a path, ids name bundled claims.",
    ),
]


def command(
    targets: Targets,
    pins: options.Pins = None,
    as_json: options.Json = False,
    out: options.Out = options.DEFAULT_OUT,
    junit: options.Junit = None,
    seed: options.Seed = 0,
    effort: options.EffortLevel = Effort.STANDARD,
    timeout: options.Timeout = None,
    error_budget: options.ErrorBudget = options.DEFAULT_ERROR_BUDGET,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    strict: options.Strict = False,
    watching: Annotated[
        bool, typer.Option("--watch", help="After each edit, check again what it touched.")
    ] = False,
    store: Annotated[
        bool,
        typer.Option("--store", help="Keep the proofs beside the claim files, for later runs."),
    ] = False,
    probe: Annotated[
        bool,
        typer.Option("--probe", help="Also try Python quantities at points that `at` leaves out."),
    ] = False,
) -> None:
    """Check claim files, folders or ids, and write the report."""
    from verify.claims.settings import Settings
    from verify.cli.running import Outputs, run_and_report
    from verify.runner.planning import Options

    settings = Settings(seed, effort, error_budget, options.parse_pins(pins), timeout, probe)
    chosen = Options(settings, jobs, scheduler, store)
    outputs = Outputs(out, junit, as_json, strict)
    if watching:
        from verify.cli.watching import watch

        raise typer.Exit(watch(targets, chosen, outputs, resume))
    raise typer.Exit(run_and_report(targets, chosen, outputs, resume))
