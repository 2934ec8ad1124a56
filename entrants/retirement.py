"""When an agent has broken down so often that it is not started again."""

from .replies import Fault

MOST_BREAKDOWNS_IN_A_ROW = 5
MOST_BREAKDOWNS = 20


class Retirement:
    """Counts an agent's timeouts and crashes in one chunk of work.

    Each costs a wait and a restart, so without a limit one broken agent would hold up a whole job.
    """

    def __init__(self) -> None:
        self.breakdowns = 0
        self._in_a_row = 0

    def note_answer(self) -> None:
        self._in_a_row = 0

    def note_breakdown(self, fault: Fault) -> Fault | None:
        """Count a timeout or a crash. Returns the reason to retire, if it is one too many."""
        self.breakdowns += 1
        self._in_a_row += 1
        if self.breakdowns < MOST_BREAKDOWNS and self._in_a_row < MOST_BREAKDOWNS_IN_A_ROW:
            return None
        return Fault(fault.kind, f"retired after {self.breakdowns} timeouts or crashes")
