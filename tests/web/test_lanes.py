import itertools
import re

import pytest

from hindmark.actions import thread_graph
from hindmark.web import lanes


def ends(row, height):
    """Where the row's strokes touch its top or bottom edge."""
    found = set()
    for path, _ in row["strokes"]:
        numbers = [float(number) for number in re.findall(r"[\d.]+", path)]
        last = (numbers[0], numbers[2]) if "V" in path else tuple(numbers[-2:])
        found |= {x for x, y in (tuple(numbers[:2]), last) if y == height}
    return found


@pytest.mark.slow
def test_each_row_meets_the_next_however_many_threads_there_are(repo):
    for number in range(11):
        repo.git("checkout", "--quiet", "-b", f"feature/{number}", "main")
        repo.commit("Work", {f"{number}.txt": "1"})
        repo.run("milestone", f"Step {number}")
    repo.git("checkout", "--quiet", "main")
    for number in range(10):
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", f"feature/{number}")
    with repo.workspace() as workspace:
        rows = thread_graph.rows(workspace, None, 100).items
    width = lanes.draw(rows)
    assert {"landing", "fork", "commit", "milestone"} <= {row["kind"] for row in rows}
    assert max(row["lane"] for row in rows) >= 10 and max(row["x"] for row in rows) < width < 150
    for above, below in itertools.pairwise(rows):
        assert ends(above, lanes.HEIGHT) == ends(below, 0)
