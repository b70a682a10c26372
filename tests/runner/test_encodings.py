import pytest

from verify import Paper, run
from verify.errors import InputError
from verify.report.files import read_results, to_json
from verify.runner.discovery import is_claim_file
from verify.runner.latex import summarise

TEX = "% a remark\r\n\\begin{lemma}\\label{lem:é}\\end{lemma}\r\\begin{lemma}\\label{b}\\end{lemma}"
CLAIMS = 'from verify import Paper\npaper = Paper("é")\npaper.claim("a", "1 < 2")\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_labels_are_read_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "main.tex").write_bytes(TEX.encode(encoding))
    paper = Paper("Draft", tex=tmp_path / "main.tex")
    paper.claim("lem:é", "1 < 2")
    summary = summarise(paper)
    assert (summary.unclaimed, summary.warnings) == (["b"], [])


def test_a_utf16_claim_file_in_a_folder_is_not_passed_over(tmp_path):
    (tmp_path / "wide.py").write_text(CLAIMS, "utf-16")
    with pytest.raises(InputError, match=r"wide\.py: it is saved as utf-16.*UTF-8"):
        run(tmp_path)


def test_a_byte_order_mark_does_not_hide_an_import_of_the_paper(tmp_path):
    (tmp_path / "part.py").write_text("from . import paper\n", "utf-8-sig")
    assert is_claim_file(tmp_path / "part.py")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_that_a_windows_shell_saved_are_read(tmp_path, encoding):
    paper = Paper("é")
    paper.claim("a", "1 < 2")
    (tmp_path / "saved.json").write_text(to_json(run(paper)), encoding, newline="\r\n")
    assert read_results(tmp_path / "saved.json").papers[0].title == "é"
