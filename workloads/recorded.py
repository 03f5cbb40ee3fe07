"""Replay the logs of real agents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from harness.errors import HarnessError
from harness.limits import Amount, Count, Positive
from harness.prepare import DEFAULT_STEP_SECONDS
from harness.recording import Recording, Skipped
from harness.tokens import Tokenizer

from .calibration import calibrate
from .log_files import find_logs
from .readers import read_log


@dataclass
class Recorded:
    """Logs in any known format, calibrated to their recorded usage."""

    path: str | list[str] | None = None
    min_tokens: Count = 0
    limit: Positive | None = None
    step_seconds: Amount = DEFAULT_STEP_SECONDS

    def recordings(self, tokenizer: Tokenizer) -> Iterator[Recording | Skipped]:
        if not self.path:
            raise HarnessError("workload=recorded needs workload.path=PATH: a log file, a folder or a glob")
        paths = self.path if isinstance(self.path, list) else [self.path]
        files = find_logs([str(path) for path in paths])
        taken = too_short = 0
        for name, file in files.items():
            try:
                found = _named(name, file)
            except HarnessError as error:
                if len(files) == 1:
                    raise HarnessError(f"{name}: {error}") from error
                yield Skipped(name, str(error))
                continue
            sized = (calibrate(recording, tokenizer, self.step_seconds) for recording in found)
            for recording in sized:
                if sum(message.tokens for message in recording.messages) < self.min_tokens:
                    too_short += 1
                    continue
                yield recording
                if (taken := taken + 1) == self.limit:
                    return
        if not taken and too_short:
            raise HarnessError(f"no recording has workload.minTokens={self.min_tokens} tokens: lower it")


def _named(name: str, file: Path) -> list[Recording]:
    found = read_log(file)
    return [
        replace(recording, name=f"{name}#{number}" if len(found) > 1 else name)
        for number, recording in enumerate(found, 1)
    ]
