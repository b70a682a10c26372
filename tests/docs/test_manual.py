"""The manual's examples run, and print what the page says that they print.

A `console` block has `$ verify ...` lines, each followed by its output, where `...` stands for any
text. A `pycon` block is a doctest. A `python` block is saved if its first line is `# name.py`, and
is run if a `text` block with its output follows it.
"""

import doctest
import itertools
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import distributed
import pytest

from verify.cli import main

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Their examples have tests of their own, here or beside this file.
RUN_ELSEWHERE = {"library.md", "tutorial.md", "clusters.md", "development.md", "performance.md"}


def in_words(text):
    return " ".join(re.sub(r"\b\d+\.\d s\b", "0.0 s", text).split())


def matches(shown, printed):
    pieces = (re.escape(piece.strip()) for piece in in_words(shown).split("..."))
    return re.fullmatch(".*".join(pieces), in_words(printed)) is not None


def commands(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, shown = re.fullmatch(r"((?:[^\"\n]|\"[^\"]*\")*)\n(.*)", session, re.S).groups()
        yield shlex.split(command, comments=True), shown


def test_an_output_matches_only_what_is_shown():
    assert matches("...\nVerdict  proved ... 1.5 s", "Given x\nVerdict proved at once 20.1 s\n")
    assert not matches("...\nVerdict proved", "Verdict refuted")
    assert not matches("Verdict proved", "Verdict proved, assuming more")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_opens_with_an_example_and_its_output(page):
    opening = "\n## ".join(page.read_text().split("\n## ")[: 2 if page.stem == "tutorial" else 1])
    assert {"console", "pycon", "text"} & {language for language, _ in BLOCK.findall(opening)}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in RUN_ELSEWHERE], ids=lambda page: page.name
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch, capfd):
    shutil.copytree(TOP / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall(page.read_text())
    for (language, block), following in itertools.pairwise([*blocks, ("", "")]):
        if language == "console":
            assert block.startswith("$ verify "), block
            for (_, *arguments), shown in commands(block):
                # What is printed must not depend on how busy the machine is.
                main(arguments + ["--timeout", "120"] * (arguments[0] == "check"))
                printed = "".join(capfd.readouterr())
                assert matches(shown, printed), f"{shlex.join(arguments)}\n{printed}"
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed
        elif language == "python" and (name := re.match(r"# (\w+\.py)\n", block)):
            Path(name[1]).write_text(block)
        elif language == "python" and following[0] == "text":
            exec(block, {"__name__": "example"})
            printed = capfd.readouterr().out
            assert matches(following[1], printed), printed


def opening_example(name):
    _, block = BLOCK.findall((TOP / "docs" / name).read_text())[0]
    return next(commands(block))


def test_the_example_of_a_cluster(tmp_path, monkeypatch, capfd):
    shutil.copytree(TOP / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    (_, *arguments, _), shown = opening_example("clusters.md")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        main([*arguments, cluster.scheduler_address])
    assert matches(shown, capfd.readouterr().out)


@pytest.mark.parametrize("name", ["development.md", "performance.md"])
def test_an_example_for_a_clone(name):
    (program, *arguments), shown = opening_example(name)
    if program == "make":
        # With this environment as it is, which `make` must not install into.
        made = f"{sys.prefix}/installed-test"
        arguments += [f"VENV={sys.prefix}", "EXTRAS=test", "--no-print-directory", "-o", made]
    command = [sys.executable if program == "python" else program, *arguments]
    done = subprocess.run(command, cwd=TOP, capture_output=True, text=True, check=True)
    assert matches(shown, done.stdout), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", page.read_text())):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            linked = page.parent / path if path else page
            assert linked.exists(), target
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
            anchors = {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}
            assert not anchor or anchor in anchors, target
