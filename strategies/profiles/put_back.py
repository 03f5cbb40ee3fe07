"""The files that Claude Code reads back in after a compaction."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.core.context import Context
from harness.core.limits import Count
from harness.core.messages import Message, pair_calls
from harness.formats.tool_calls import paths

_FILES_A_THRESHOLD = 12
"""In a window far smaller than any real one, files are cut shorter, or they would fill it again."""


@dataclass(kw_only=True)
class PutBack:
    """A replay has no files, so each comes back as it was last read."""

    put_back_files: Count = 5
    put_back_file_tokens: Count = 5000

    def __post_init__(self) -> None:
        self._texts: dict[str, str] = {}
        """By path, the newest last. Those that were put back count as read."""

    def files(self, span: Sequence[Message], context: Context) -> list[Message]:
        tokens = min(self.put_back_file_tokens, context.limits.threshold // _FILES_A_THRESHOLD)
        for position, caller in pair_calls(span).items():
            result = span[position]
            call = next(call for call in span[caller].tool_calls if call.id == result.tool_call_id)
            if "read" in call.name.lower() and not result.is_error:
                for path in paths(call):
                    self._texts.pop(path, None)
                    self._texts[path] = _opening(result, tokens)
        self._texts = dict(list(self._texts.items())[max(0, len(self._texts) - self.put_back_files) :])
        return [Message("user", f"{path}:\n{text}", injected=True) for path, text in self._texts.items()]


def _opening(result: Message, tokens: int) -> str:
    return result.text[: len(result.text) * tokens // max(1, tokens, result.tokens - result.hidden_tokens)]
