"""The report as one offline page."""

from verify.report.html.page import render, render_claim, render_embedded

__all__ = ["render", "render_claim", "render_embedded"]
