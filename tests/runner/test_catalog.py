import sys

import pytest

from verify import InputError, Paper
from verify.claims.settings import Settings
from verify.runner.catalog import load_catalog
from verify.runner.planning import plan

HEAD = "from verify import Paper\npaper = Paper('Draft')\n"


def claim(id, options=""):
    return f"paper.claim({id!r}, 'x^2 >= 0', {options})\n"


def ids(*targets):
    return [entry.id for entry in load_catalog(targets).selected]


def test_ids_and_globs_select_within_a_file(write):
    write("a.py", HEAD + claim("lem.a") + claim("lem.b") + claim("thm[1]"))
    assert ids("a.py") == ["lem.a", "lem.b", "thm[1]"]
    assert ids("a.py", "lem.*") == ["lem.a", "lem.b"]
    assert ids("thm[1]", "lem.b", "a.py", "a.py") == ["lem.b", "thm[1]"]


def test_an_unknown_id_gets_the_nearest(write):
    write("a.py", HEAD + claim("lem.tail") + claim("thm.main"))
    with pytest.raises(InputError, match=r"'lem.tial'. Nearest: lem.tail"):
        ids("a.py", "lem.tial")
    with pytest.raises(InputError, match=r"write 'lem.\*'"):
        ids("a.py", "lem")


def test_a_folder_runs_only_its_claim_files(write):
    write("work/a.py", HEAD + claim("a"))
    write("work/deeper/b.py", HEAD + claim("b"))
    write("work/train.py", "raise RuntimeError('a long job')")
    write("work/.old/a.py", HEAD + claim("a"))
    write("work/env/pyvenv.cfg", "")
    write("work/env/a.py", HEAD + claim("a"))
    sources = [entry.source for entry in load_catalog(["work"]).selected]
    assert sources == ["work/a.py:3", "work/deeper/b.py:3"]


def test_a_package_is_loaded_whole_and_selected_in_part(write):
    write("draft/__init__.py", HEAD)
    write("draft/steps.py", "from . import paper\n" + claim("step"))
    write("draft/main.py", "from . import paper\n" + claim("main", "uses=['step']"))
    catalog = load_catalog(["draft/main.py"])
    assert [entry.source for entry in catalog.selected] == ["draft/main.py:2"]
    assert set(catalog.entries) == {"step", "main"}


def test_loose_files_share_a_sibling(write):
    write("common.py", HEAD + claim("shared"))
    write("part.py", "import common\ncommon." + claim("part"))
    assert ids(".") == ids("part.py") == ["shared", "part"]


def test_two_folders_keep_their_own_helpers(write):
    for name in "ab":
        write(f"{name}/helper.py", f"ID = {name!r}")
        write(f"{name}/claims.py", HEAD + "from helper import ID\npaper.claim(ID, 'x^2 >= 0')")
    path = list(sys.path)
    assert ids("a", "b") == ["a", "b"]
    assert "helper" not in sys.modules
    assert sys.path == path


@pytest.mark.parametrize("name", ["random.py", "verify.py", "my draft.v2.py", "__main__.py"])
def test_any_file_name_works(write, name):
    write(name, HEAD + "import random\nrandom.random()\n" + claim("a"))
    assert ids(name) == ["a"]


def test_an_edit_is_seen_by_the_next_load(write):
    write("claims.py", HEAD + "from helper import ID\npaper.claim(ID, 'x^2 >= 0')")
    for id in "ab":
        write("helper.py", f"ID = {id!r}")
        assert ids("claims.py") == [id]


def test_a_rebound_paper_loses_no_claim(write):
    write("a.py", HEAD + claim("first") + "paper = Paper('Second')\n" + claim("second"))
    assert ids("a.py") == ["first", "second"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1/0", r"^a.py:3: ZeroDivisionError"),
        ("def f(:", r"^a.py:3: SyntaxError"),
        ("import helper", r"^helper.py:2: ModuleNotFoundError"),
        ("raise SystemExit(0)", r"^a.py:3: it exits"),
        ("paper.claim('a', '2x <= 1')", r"(?s)^a.py:3: .*2\*x"),
        (claim("a") + claim("a"), r"^a.py:4: Duplicate id"),
        (claim("a") + "other = Paper('B')\nother.claim('a', '1 < 2')", r"a.py:3 and at a.py:5"),
        (claim("lem", "uses=['lemm']"), r"^a.py:3: lem uses 'lemm'.*Nearest: lem"),
        (claim("a", "expect='refuted', mended_by='b'"), r"a is mended by 'b'"),
        (claim("a", "uses='b'") + claim("b", "uses='a'"), r"cycle: (a -> b -> a|b -> a -> b)"),
        ("", r"No claim found in a.py"),
    ],
)
def test_a_fault_in_a_file_is_placed(write, body, message):
    write("helper.py", "\n\npass\nimport no_such_library")
    write("a.py", HEAD + body)
    with pytest.raises(InputError, match=message):
        ids("a.py")


def test_an_absolute_path_is_not_shown(write, tmp_path, monkeypatch):
    file = write("home/someone/a.py", HEAD + claim("a"))
    assert load_catalog([file]).selected[0].source == "home/someone/a.py:3"
    monkeypatch.chdir(write("elsewhere/x", "").parent)
    catalog = load_catalog([file])
    assert (catalog.selected[0].source, catalog.paths) == ("a.py:3", ["a.py"])


def test_the_replay_line_reaches_a_file_outside_the_working_folder(write, monkeypatch):
    file = write("far/a.py", HEAD + claim("a"))
    monkeypatch.chdir(write("elsewhere/x", "").parent)
    (job,) = plan(load_catalog([file]), Settings())
    assert job.replay == "verify run ../far/a.py a --seed 0"
    assert ids(*job.replay.split()[2:4]) == ["a"]


def test_a_paper_is_a_target():
    paper = Paper("Notebook")
    paper.claim("a", "x^2 >= 0")
    paper.claim("b", "x^4 >= 0")
    assert ids(paper, "b") == ["b"]


SAMPLED = """
from pathlib import Path
from verify import Paper
paper = Paper("Draft")
SCALE = float((Path(__file__).parent / "scale.txt").read_text())
@paper.sampler(within=(0, 1))
def draw(rng):
    import helper
    return helper.CAP * SCALE * rng.random()
paper.claim("text", "x^2 >= 0", at={"x": 3})
paper.claim("code", "E[draw()] <= 0.9")
"""


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("a.py", "x^2", "x^4", {"text"}),
        ("a.py", '"x": 3', '"x": 4', {"text"}),
        ("a.py", "0.9", "0.8", {"code"}),
        ("a.py", "rng.random()", "rng.random()/2", {"code"}),
        ("helper.py", "1", "0.5", {"code"}),
        ("scale.txt", "1", "0.5", {"code"}),
        ("unrelated.py", "1", "2", set()),
    ],
)
def test_the_hash_follows_what_a_claim_depends_on(write, file, old, new, changed):
    files = {"a.py": SAMPLED, "helper.py": "CAP = 1", "scale.txt": "1", "unrelated.py": "A = 1"}
    for name, text in files.items():
        write(name, text)
    before = {entry.id: entry.hash for entry in load_catalog(["."]).selected}
    write(file, files[file].replace(old, new))
    assert {e.id for e in load_catalog(["."]).selected if e.hash != before[e.id]} == changed


def test_latex_labels_are_set_against_claims(write):
    write(
        "tex/main.tex",
        r"""
        \newtheorem{mylem}[theorem]{Lemma} \newtheorem{rem}{Remark}
        \begin{theorem}[Main]\label{thm:main} 5\% \begin{equation}\label{eq:1}\end{equation}
        \end{theorem}
        % \begin{lemma}\label{lem:dropped}\end{lemma}
        \begin{rem}\label{rem:a}\end{rem}
        \input{parts/appendix} \include{missing}
        """,
    )
    write(
        "tex/parts/appendix.tex",
        r"""
        \begin{mylem}\label{lem:tail}\end{mylem} \input{main}
        \begin{lemma}\label{lem:split}\end{lemma}
        \begin{corollary} \end{corollary}
        """,
    )
    head = HEAD.replace("'Draft'", "'Draft', tex='../tex/main.tex'")
    write("claims/a.py", head + claim("eq:1") + claim("lem:split.upper") + claim("lem:tial"))
    (paper,) = load_catalog(["claims"]).papers
    assert paper.unclaimed == ["lem:tail", "an unlabelled corollary at appendix.tex:3"]
    assert "missing" in paper.warnings[0]
    assert paper.warnings[1:] == [
        "The id lem:tial matches no label in main.tex. Did you mean lem:tail?"
    ]


def test_a_missing_latex_source_is_an_error(write):
    write("a.py", HEAD.replace("'Draft'", "'Draft', tex='main.tex'") + claim("a"))
    with pytest.raises(InputError, match=r"a.py:2: cannot read tex='main.tex'"):
        ids("a.py")
