"""What a claim file may count on while it loads."""

import verify

SLOW_TABLE = """
    import time
    from pathlib import Path
    from verify import Paper

    table = Path(__file__).with_name("table.txt")
    if not table.exists():
        table.write_text("1")
        time.sleep(4)  # Long enough for a worker to start, and to find half of it.
        table.write_text("1 2")
    ROWS = len(table.read_text().split())
    paper = Paper("Table")

    @paper.exact
    def rows(n):
        return ROWS

    paper.claim("rows", "rows(n) == n", at={"n": 2})
"""


def test_no_worker_loads_a_file_before_its_first_load_has_ended(write):
    (claim,) = verify.run(write("slow.py", SLOW_TABLE), jobs=1).claims
    assert claim.verdict == "supported"


REWRITTEN_TABLE = """
    import time
    from concurrent.futures import ThreadPoolExecutor
    from pathlib import Path
    from verify import Paper

    table = Path(__file__).with_name("table.txt")

    def fill():
        table.write_text("")
        for row in "123":
            with table.open("a") as file:
                print(row, file=file)
            time.sleep(0.4)

    ThreadPoolExecutor().submit(fill).result()
    ROWS = len(table.read_text().split())
    paper = Paper("Table")

    @paper.exact
    def rows(n):
        return ROWS

    paper.claim("first", "rows(n) == n", at={"n": 3})
    paper.claim("second", "rows(n) - n == 0", at={"n": 3})
"""


def test_workers_take_turns_to_load_a_file_that_writes(write):
    claims = verify.run(write("rewritten.py", REWRITTEN_TABLE), jobs=2).claims
    assert [claim.verdict for claim in claims] == ["supported", "supported"]
