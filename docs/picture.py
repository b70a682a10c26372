"""Takes the README's picture: the first rows on the last paper of the published report."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
ROWS = 5

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1000, "height": 800})
    page.goto((DOCS.parent / "reports" / "published" / "index.html").as_uri())
    overview = page.locator("section.overview").last
    page.add_style_tag(content="nav { display: none } section.overview { padding: 0 1em 1em }")
    overview.locator(f"tbody tr:nth-child(n + {ROWS + 1}), table ~ p").evaluate_all(
        "parts => parts.forEach((part) => part.remove())"
    )
    overview.screenshot(path=DOCS / "report.png")
