"""`verify ranking`: the top-k paper's ranking theorem on the user's own comparisons."""

from typing import Annotated

import typer

from verify.cli import options, tables


def command(
    file: tables.File = None,
    k: Annotated[
        int | None, typer.Option("-k", "--k", metavar="K", help="How many items to release.")
    ] = None,
    epsilon: Annotated[float | None, typer.Option(metavar="E", help="The privacy budget.")] = None,
    delta: Annotated[float | None, typer.Option(metavar="D", help="For Theorem 2.2.")] = None,
    rho: Annotated[
        float | None,
        typer.Option(metavar="R", help="A public bound on the ergodicity coefficient, below 1."),
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many items to list. The JSON has all.")
    ] = 30,
    example: tables.Example = False,
    winner_column: Annotated[str | None, tables.column_option("winner")] = None,
    loser_column: Annotated[str | None, tables.column_option("loser")] = None,
    match_case: Annotated[
        bool,
        typer.Option("--match-case", help="Keep Ann and ANN as two items."),
    ] = False,
    delimiter: tables.Delimiter = None,
    encoding: tables.Encoding = None,
    header: tables.Header = None,
    skip_rows: tables.SkipRows = 0,
    as_json: options.Json = False,
    out: tables.Out = options.DEFAULT_OUT,
    seed: options.Seed = 0,
) -> None:
    """Rank items from your comparisons, and show the noise that a private top k needs.

    FILE has a winner and a loser in each row. With -k and --epsilon, it gives the scale of the
    Laplace noise and the recall to expect.
    """
    from verify.apps.private_ranking import ranking_request, with_private
    from verify.apps.reading.matches import read_matches
    from verify.apps.reading.table import Layout

    request = ranking_request(k, epsilon, delta, rho)
    path, page = tables.source(file, example, "comparisons.csv"), out / "ranking.html"
    layout = Layout(delimiter, encoding, header, skip_rows)
    matches = read_matches(path, layout, winner_column, loser_column, match_case)
    tables.check_destination(page, path)

    from verify.apps.standings import analyse_ranking
    from verify.apps.standings_page import ranking_page

    analysis = analyse_ranking(matches)
    if request:
        analysis = with_private(analysis, request, seed)
    blocks = ranking_page(analysis, top, request is not None)
    tables.present(f"Ranking of {path.name}", blocks, analysis, page, as_json)
