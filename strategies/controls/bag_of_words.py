"""Keep the span's newest distinct words, sorted: the score that a meaningless text can reach."""

import re
from collections.abc import Iterable, Sequence

from harness.core.context import Context
from harness.core.messages import Message

from .excerpt import Excerpt

# Chinese and Japanese put no blanks between words, so each character is one. JSON escapes are skipped.
_WORD = re.compile(r"\\.|([\u3040-\u9fff]|(?:[^\W\u3040-\u9fff]++|[./-](?=\w))++)")


class BagOfWords(Excerpt):
    def pieces(self, span: Sequence[Message], context: Context) -> Iterable[str]:
        seen = {""}
        for message in reversed(span):
            words = dict.fromkeys(reversed(_WORD.findall(message.full_text)))
            yield from (word for word in words if word not in seen)
            seen.update(words)

    def arrange(self, pieces: list[str]) -> str:
        return " ".join(sorted(pieces))
