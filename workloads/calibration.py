"""Size a recording that was read from a file."""

from dataclasses import replace

from harness.prepare import prepare
from harness.recording import Recording
from harness.tokens import Tokenizer


def calibrate(recording: Recording, tokenizer: Tokenizer, step_seconds: float) -> Recording:
    tokenizer = replace(tokenizer, ratio=recording.tokenizer.ratio)
    prepared = prepare(recording, tokenizer, step_seconds)
    return replace(prepared, prefix_tokens=recording.prefix_tokens or prepared.prefix_tokens)
