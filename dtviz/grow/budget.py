"""What growing one tree may use, and how far it has come. The threads share one budget."""

from threading import Lock

from dtviz.errors import DtvizError
from dtviz.grow.setup import NO_LIMIT, Training
from dtviz.progress import report

MOST_NODES = 2_000_000
# Every node holds a count for each class, several times over, so many classes allow fewer nodes.
MOST_COUNTS, MOST_COUNTS_OF_LONG_TABLE = 20_000_000, 200_000_000
# Sending rows with blanks down every branch copies them. These limit the copies' cells.
MOST_COPIES_SEARCHED, MOST_COPIES_HELD = 2_000_000_000, 16_000_000
# Growth is given up early if it heads for many times that limit. Its first steps say little, and overstate.
HOPELESS_PACE, TELLING_SHARE, TELLING_COPIES_PER_ROW = 40, 0.02, 30


def node_limit(rows: int, classes: int) -> int:
    """A long table may have as many nodes as a two-way tree needs."""
    return max(min(MOST_NODES, MOST_COUNTS // classes), min(2 * rows, MOST_COUNTS_OF_LONG_TABLE // classes))


class Budget:
    def __init__(self, training: Training) -> None:
        self.columns, self.rows = training.dataset.values.shape
        self.most_nodes = node_limit(self.rows, len(training.class_weight))
        self.abandoned = False
        self._keeps_pace = training.problem.max_depth == NO_LIMIT  # a limit on depth ends the work abruptly
        self._nodes, self._copies, self._settled = 0, 0, 0.0
        self._lock = Lock()

    def spend(self, nodes: int, copies: int, settled: float) -> None:
        """Count the nodes made, the copies of rows searched, and the rows that reached a leaf."""
        with self._lock:
            self._nodes += nodes
            self._copies += copies
            self._settled += settled
        if self._nodes > self.most_nodes:
            raise DtvizError("tree_too_large", limit=self.most_nodes)
        used = self._copies * self.columns / MOST_COPIES_SEARCHED
        is_telling = used > TELLING_SHARE and self._copies > TELLING_COPIES_PER_ROW * self.rows
        if used > 1 or (self._keeps_pace and is_telling and used > HOPELESS_PACE * self._settled / self.rows):
            raise DtvizError("too_many_blanks")

    def check_held(self, entries: int) -> None:
        """Refuse room for so many rows and copies of rows at once."""
        if (entries - 8 * self.rows) * self.columns > MOST_COPIES_HELD:
            raise DtvizError("too_many_blanks")

    def report(self) -> None:
        """Growth ends when all rows are settled or the copies run out, whichever comes first."""
        done = max(self._settled / self.rows, self._copies * self.columns / MOST_COPIES_SEARCHED)
        report("grow", min(done, 1.0))
