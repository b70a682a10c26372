import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("No Chromium on PATH, so the page was not tested in a browser.")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=[*quiet, "--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Opens a report, and afterwards requires that it made no request and logged no error."""
    troubles, pages = [], []

    def opened(path, width=1000, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        address = path.as_uri()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append("a script ran"), dialog.dismiss()))
        page.on("request", lambda one: one.url.startswith(address) or troubles.append(one.url))
        page.goto(address)
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert troubles == []
