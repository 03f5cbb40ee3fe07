"""What every generator shares: the seeds, and a conversation that is written turn by turn."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from harness.core.limits import Count, Positive, SharedKeys
from harness.core.messages import Message, Role, ToolCall
from harness.recordings.prepare import prepare
from harness.recordings.recording import Fact, Recording
from harness.recordings.workload import Mapper, Skipped, Source, Workload
from harness.tokens import Tokenizer

from .script import Beat, Script


@dataclass
class Generator(Workload):
    seed: Count = 0
    seeds: Positive = 1
    distractors: bool = True

    def sources(self, tokenizer: Tokenizer, spread: Mapper = map) -> list[Source | Skipped]:
        return [_Seeded(self, seed) for seed in range(self.seed, self.seed + self.seeds)]

    @property
    @abstractmethod
    def stem(self) -> str:
        """The start of each recording's name."""

    @property
    @abstractmethod
    def size(self) -> int:
        """About how many tokens a recording has."""

    @abstractmethod
    def generate(self, seed: int) -> Recording:
        """Takes no tokenizer, so that the text is the same with any."""


@dataclass(frozen=True, eq=False)
class _Seeded:
    generator: Generator
    seed: int

    @property
    def name(self) -> str:
        return f"{self.generator.stem}-seed{self.seed}"

    @property
    def size(self) -> int:
        return self.generator.size

    def load(self, tokenizer: Tokenizer) -> Recording:
        recording = replace(self.generator.generate(self.seed), name=self.name)
        return prepare(recording, replace(tokenizer, ratio=tokenizer.ratio * recording.tokenizer.ratio))


class ToolUse(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    result: str
    seconds: float = 0.0
    error: bool = False


def spoken(beats: Sequence[Beat], role: Role) -> list[str]:
    """The words of one role, leaving out the beats that are tool calls."""
    return [beat.say[0] for beat in beats if beat.role == role and beat.tool is None]


def tool_uses(beats: Sequence[Beat], seconds: float) -> list[ToolUse]:
    return [
        ToolUse(beat.tool, beat.arguments, beat.say[0], seconds, beat.error) for beat in beats if beat.tool
    ]


class Transcript:
    """Each turn is complete `seconds` after the one before it."""

    def __init__(self, script: Script, system: str) -> None:
        self._script = script
        self._messages = [Message("system", system, time=0.0)]
        self._now = 0.0
        self._calls = 0

    def user(self, text: str, seconds: float = 0.0, injected: bool = False) -> None:
        self._messages.append(Message("user", text, injected=injected, time=self._after(seconds)))

    def assistant(self, text: str, seconds: float, uses: Sequence[ToolUse] = ()) -> None:
        """One model call, then the results of the tools it used."""
        calls = tuple(
            ToolCall(f"call_{number}", use.tool, json.dumps(use.arguments, ensure_ascii=False))
            for number, use in enumerate(uses, self._calls + 1)
        )
        self._calls += len(calls)
        self._messages.append(Message("assistant", text, calls, time=self._after(seconds)))
        for call, use in zip(calls, uses, strict=True):
            time = self._after(use.seconds)
            self._messages.append(Message("tool", use.result, (), call.id, use.error, time=time))

    def recording(self, facts: Sequence[Fact], defaults: SharedKeys) -> Recording:
        return Recording("", tuple(self._messages), self._tools(), tuple(facts), defaults=defaults)

    def _after(self, seconds: float) -> float:
        self._now = round(self._now + seconds, 6)
        return self._now

    def _tools(self) -> tuple[dict[str, Any], ...]:
        return tuple(
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": tool.description,
                    "parameters": {
                        "type": "object",
                        "properties": {parameter: {"type": "string"} for parameter in tool.parameters},
                    },
                },
            }
            for name, tool in self._script.tools.items()
        )
