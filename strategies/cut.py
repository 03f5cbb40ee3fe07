"""Where the kept tail begins. No cut parts a tool call from its results, or passes the newest message."""

from collections.abc import Collection, Sequence

from harness.core.context import Context
from harness.core.messages import Message, newest_unanswered, units


def cut_by_tokens(context: Context, retain: int) -> int:
    """The start of the shortest tail that holds `retain` tokens."""
    messages = context.messages
    cut = len(messages)
    while cut > context.head and retain > 0:
        cut -= 1
        retain -= context.measure(messages[cut : cut + 1])
    return _safe(messages, cut, context.head)


def cut_within_tokens(context: Context, retain: int, end: int) -> int:
    """The start of a tail that holds about `retain` tokens up to `end`, and rather fewer than more."""
    messages, cut = context.messages, end
    while cut > context.head:
        cut -= 1
        if (retain := retain - context.measure(messages[cut : cut + 1])) <= 0:
            break
    whole = (at for at in range(cut, end) if messages[at].role != "tool")
    return _safe(messages, next(whole, end - 1), context.head)


def cut_under_tokens(context: Context, tail_tokens: float) -> int:
    """The start of the longest tail within `tail_tokens`; the newest unit stays whatever its size."""
    messages, cut = context.messages, cut_by_count(context, 0)
    tail_tokens -= context.measure(messages[cut:])
    for unit in reversed(units(messages[:cut])):
        tail_tokens -= context.measure(messages[unit.start : unit.stop])
        if tail_tokens < 0 or unit.start <= context.head:
            break
        cut = unit.start
    return cut


def request_start(context: Context) -> int:
    """Where the user's new request begins. In the middle of a turn, that is the end of the context."""
    messages, start = context.messages, len(context.messages)
    while start > context.head and messages[start - 1].role in ("user", "system"):
        start -= 1
    is_typed = any(not message.injected for message in messages[start:])
    return start if is_typed or start == context.head or messages[start - 1].role != "tool" else len(messages)


def cut_by_count(context: Context, count: int) -> int:
    """The start of the shortest tail that holds `count` messages."""
    messages = context.messages
    return _safe(messages, len(messages) - count, context.head)


def _safe(messages: Sequence[Message], cut: int, head: int) -> int:
    latest = min(cut, newest_unanswered(messages))
    return max([head, *(unit.start for unit in units(messages) if unit.start <= latest)])


def remove(context: Context, positions: Collection[int], summary: Message | None = None) -> bool:
    """Take out scattered messages. A summary stands where the first of them stood."""
    messages, first = context.messages, min(positions, default=len(context.messages))
    kept = [messages[i] for i in range(first, len(messages)) if i not in positions]
    return context.replace(first, len(messages), [summary, *kept] if summary else kept)
