"""The page of an interrupted run. Drawing the full report would hold up Ctrl-C."""

from __future__ import annotations

from html import escape

from verify.claims.result import Results
from verify.report.console import printable
from verify.report.terminal import as_text, claim_in_brief


def render_interim(results: Results) -> str:
    width = max((len(claim.id) for claim in results.claims), default=0)
    finished = as_text([line for claim in results.claims for line in claim_in_brief(claim, width)])
    unfinished = printable("\n".join(results.unfinished))
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Interrupted run</title>
<h1>Interrupted run</h1>
<p>Run the same command with <code>--resume</code> to finish it and get the full report.</p>
<h2>Finished</h2>
<pre>{escape(finished)}</pre>
<h2>Not checked</h2>
<pre>{escape(unfinished)}</pre>
</html>
"""
