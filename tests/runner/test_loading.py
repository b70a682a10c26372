"""What a claim file may count on while it loads."""

import verify

COUNTING = """
    import time
    from concurrent.futures import ThreadPoolExecutor
    from pathlib import Path
    from verify import Paper

    table = Path(__file__).with_name("table.txt")
    {filling}
    ROWS = len(table.read_text().split())
    paper = Paper("Table")

    @paper.exact
    def rows(n):
        return ROWS

    paper.claim("first", "rows(n) == n", at=dict(n=3))
    paper.claim("second", "rows(n) - n == 0", at=dict(n=3))
"""
ONCE_AND_SLOWLY = """
    if not table.exists():
        table.write_text("1")
        time.sleep(4)  # Long enough for a worker to start, and to find a part of it.
        table.write_text("1 2 3")
"""
AT_EVERY_LOAD = """
    def fill():
        table.write_text("")
        for row in "123":
            with table.open("a") as file:
                print(row, file=file)
            time.sleep(0.4)

    ThreadPoolExecutor().submit(fill).result()
"""


def test_no_worker_loads_a_file_before_its_first_load_has_ended(write):
    claims = verify.run(write("slow.py", COUNTING.format(filling=ONCE_AND_SLOWLY)), jobs=1).claims
    assert [claim.verdict for claim in claims] == ["supported", "supported"]


def test_workers_take_turns_to_load_a_file_that_writes(write):
    file = write("rewritten.py", COUNTING.format(filling=AT_EVERY_LOAD))
    assert [claim.verdict for claim in verify.run(file, jobs=2).claims] == ["supported"] * 2
