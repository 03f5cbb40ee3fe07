"""What the user runs today, as an arm beside the replayed strategies."""

from harness.context import Context
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.events import Header
from harness.recording import Recording
from harness.replay_loop import Setup
from harness.strategy import Strategy


class AsRecorded(Strategy):
    async def before_call(self, context: Context) -> None:
        raise HarnessError("as-recorded is read from the log, not replayed")

    def audit(self, recording: Recording, header: Header, setup: Setup) -> EventLog:
        raise NotImplementedError
