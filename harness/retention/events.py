"""What the log says about retention. Words from the conversation stand only in fields named `text`."""

from typing import Literal

from msgspec import Struct

from harness.events import Event
from harness.messages import Role

Source = Role | Literal["unstated"]


class FactTally(Struct):
    """Facts that are neither kept nor stale are lost."""

    total: int = 0
    kept: int = 0
    stale: int = 0


class UseTally(Struct):
    needed: int = 0
    lost: int = 0


class LostText(Struct, frozen=True):
    """Private: reports show it only with `showText=true`."""

    names: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()


class RetentionChange(Event, kw_only=True, tag="retention/change"):
    """The score after a compaction or pruning pass, and what the pass took away."""

    before_call: int
    compaction_id: int | None
    """None for a pass that only pruned."""
    facts: FactTally
    """Of the facts whose current value has been stated so far."""
    facts_dropped: int
    """Kept before the pass, and stale or lost after it."""
    names_dropped: int
    lines_dropped: int
    """Those that left the context and that the agent writes later."""
    text: LostText


class RetentionMiss(Event, kw_only=True, tag="retention/miss"):
    """A reply used what was no longer in the context. One event for each pass to blame."""

    call: int
    compaction_id: int | None
    dropped_before_call: int
    """The `before_call` of the pass to blame."""
    names: int
    lines: int
    reread_tokens: int
    text: LostText


class RetentionTotal(Event, kw_only=True, tag="retention/total"):
    """Facts in the final context, and every use of a name or line. Curves are indexed by compactions."""

    facts: FactTally
    asked: FactTally
    evicted: FactTally
    """Facts of which no original statement is left, so that only the strategy's own text can keep them."""
    facts_by_kind: dict[str, FactTally]
    facts_by_source: dict[Source, FactTally]
    """By the role that first stated the current value."""
    facts_curve: list[FactTally]
    """Each fact after each compaction, by the compactions since it was last stated. Entry 0 is empty."""
    names: UseTally
    lines: UseTally
    names_curve: list[UseTally]
    lines_curve: list[UseTally]
    """Each use, by the compactions since the recording last showed the name or line."""
    reread_tokens: int
