"""The records of `events.jsonl`, the only thing that reports read.

`time` is milliseconds since the conversation began: virtual time, plus the strategy's measured computing.
"""

from typing import Any, Literal

from msgspec import Struct

FORMAT_VERSION = 2

MissCause = Literal[
    "first call",
    "compaction",
    "pruning",
    "expiry",
    "model change",
    "not yet readable",
    "under the minimum",
    "no breakpoint",
    "new prefix",
    "thinking dropped",
    "unexplained",
]


SidePurpose = Literal["abandoned call", "advisor", "cache warming", "other call"]


class Event(Struct, kw_only=True, rename="camel", tag_field="type"):
    time: float = 0.0


class Interval(Struct, frozen=True):
    """The values of a key that a search chooses among."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    def __str__(self) -> str:
        text = f"interval({self.low:.15g},{self.high:.15g})"
        text = f"int({text})" if self.whole else text
        return f"tag(log,{text})" if self.log else text


class Trial(Struct, frozen=True):
    number: int
    """From 1. It is 0 for what runs beside the trials, such as the baseline."""
    intervals: dict[str, Interval] = {}


class Header(Event, kw_only=True, tag="header"):
    version: int
    run_id: str
    """A digest of all that the run depends on: equal ids give equal results."""
    job: int
    """Its place among the configurations of the command."""
    strategy: str
    """The arm's name."""
    recording: str
    recording_digest: str
    agent: str | None = None
    project: str | None = None
    started: str | None = None
    """In ISO 8601 form."""
    parent: str | None = None
    """The recording whose subagent this is."""
    least_window: int | None = None
    """What the prefix and the recording's largest step take together."""
    prefix_tokens: int = 0
    """What every prompt opens with: the tools and the system prompt."""
    config: dict[str, Any]
    overrides: dict[str, Any] | None = None
    """What was asked for, as the keys of a `run` command. Format version 1 lacks it."""
    config_dir: str | None = None
    """The user's folder of configs, in which the overrides may name files."""
    working_dir: str | None = None
    """Where the command ran, which its relative paths start from."""
    seal: str | None = None
    """Shows the machine that made the run that the config is its own, and may be run again."""
    matched: bool = False
    """It was part of a comparison."""
    swept: dict[str, Any] = {}
    """The keys that a sweep varied, with this run's values."""
    trial: Trial | None = None
    """Set if the run is part of a search."""
    window: int
    threshold: int
    retain: int
    max_tokens: int
    watermark: int | None = None
    prices: dict[str, list[dict[str, float]] | None]
    """By model name: tiers of USD per million tokens, each for prompts over its `above`. None if unknown."""
    provider: Literal["simulated", "openai", "recorded", "live"]
    needs_model: bool | None = None
    """Whether the strategy calls a model. Format version 1 lacks it."""
    control: bool = False
    preset_overruled: bool = False
    """The shared threshold is in force in place of the one that the strategy's preset has."""
    notes: tuple[str, ...] = ()


class Usage(Struct, frozen=True, rename="camel", gc=False):
    """Four disjoint amounts: `input` is what was neither read from the cache nor written to it."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Cost(Struct, frozen=True, rename="camel", gc=False):
    """USD for each of a call's four token amounts."""

    input: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0
    output: float = 0.0

    @property
    def total(self) -> float:
        return self.input + self.cache_read + self.cache_write + self.output


class ModelCall(Event, kw_only=True, tag="model/call"):
    """A billed call, logged when it starts."""

    purpose: Literal["agent", "summary"]
    call: int
    """Counts from 1, agent and summary calls each on their own."""
    model: str
    usage: Usage
    cost: Cost | None
    """None when the price is unknown."""
    miss: MissCause | None = None
    """Why the call did not read what the one before it sent."""
    stall_ms: float = 0.0
    """For an agent call, all the time spent in the strategy's hook before it."""
    compute_ms: float = 0.0
    """The part of `stall_ms` that was measured, not waited."""
    overflow: bool = False
    """Sent although over the window."""
    inevitable: bool = False
    """Its newest step alone is over the window, so the overflow is no strategy's fault."""
    latency_ms: float | None = None
    finish: str | None = None
    speculation_id: int | None = None
    trimmed_tokens: int = 0
    """Cut from a summary request to make it fit the window."""
    estimated_usd: float = 0.0
    """The part of `cost` that is for output which the log's count, and so `usage`, leaves out."""


class CallWithoutUsage(Event, kw_only=True, tag="audit/no-usage"):
    """In an audit: a call of the agent for which the log gives no token counts."""

    call: int


class OtherUsage(Event, kw_only=True, tag="audit/other-usage"):
    """What a recorded agent was billed for beside its replies. A replay inherits the side calls."""

    source: SidePurpose | Literal["run totals", "unlogged summary call"]
    usage: Usage
    cost: Cost | None
    model: str | None = None
    estimated_usd: float = 0.0


class AuditTotal(Event, kw_only=True, tag="audit/total"):
    """In an audit: what is modelled, kept apart from what the log says. None where it cannot be had."""

    predicted_usd: float | None
    """The cache model's bill for the same calls."""
    unexplained_usd: float | None
    """What the `unexplained` misses cost beyond their prediction."""
    unlogged_usd: float | None = 0.0
    """What was billed and is in no call's cost. Only format version 1 leaves its estimates out of them."""
    timed: bool
    """False if the log lacks times, so that those of the events are at the default pace."""


class Reread(Event, kw_only=True, tag="model/reread"):
    """A further call, in which the agent fetched what it had lost. In format version 1 it is only priced."""

    call: int
    """The reply that needed it."""
    tokens: int
    """Those fetched."""
    cost: Cost | None
    usage: Usage | None = None
    latency_ms: float = 0.0


class CallLeftOut(Event, kw_only=True, tag="model/left-out"):
    """A recorded call that only read again what the log's own compaction had dropped."""

    call: int


class CallWasted(Event, kw_only=True, tag="model/wasted"):
    """A summary call whose text was never committed."""

    call: int
    reason: str


class CompactionStart(Event, kw_only=True, tag="compaction/start"):
    compaction_id: int
    before_call: int
    tokens: int


class CompactionEnd(Event, kw_only=True, tag="compaction/end"):
    compaction_id: int
    tokens: int
    committed: bool
    """False if the agent waited and no message was removed."""
    estimated: bool = False
    """In an audit: the log gives no start time."""
    timed: bool = True
    """False in an audit if the log does not tell how long it took."""
    summary_tokens: int | None = None
    """In an audit: the length of the real summary, if known."""


class PruneStart(Event, kw_only=True, tag="compaction/prune-start"):
    """Paired with the next `Prune`. Format version 1 lacks it."""

    before_call: int
    tokens: int


class Prune(Event, kw_only=True, tag="compaction/prune"):
    """The end of a pruning pass, which rewrote messages in place and removed none."""

    before_call: int
    messages: int
    tokens_before: int
    tokens: int


class Refusal(Event, kw_only=True, tag="history/refused"):
    """A change that would have broken the history."""

    before_call: int
    fault: str


class Overflow(Event, kw_only=True, tag="history/overflow"):
    before_call: int
    tokens: int
    recovered: bool


class SpeculationStart(Event, kw_only=True, tag="speculation/start"):
    speculation_id: int


class SpeculationReady(Event, kw_only=True, tag="speculation/ready"):
    speculation_id: int


class SpeculationEnd(Event, kw_only=True, tag="speculation/end"):
    speculation_id: int
    reason: str
    """`hit`, or why the work was thrown away."""


class Note(Event, kw_only=True, tag="strategy/note"):
    """What a strategy says about itself. No measure reads it."""

    name: str
    data: dict[str, str | float | bool | None] = {}


Purpose = Literal["agent", "summary", "probe"]
FaultKind = Literal["rate-limit", "server-error", "timeout", "dropped", "unreachable", "overflow"]


class FailedAttempt(Event, kw_only=True, tag="provider/fault"):
    """A request that brought no reply. Its time is part of the call's latency."""

    purpose: Purpose
    call: int
    fault: FaultKind
    latency_ms: float
    wait_ms: float | None
    """Before the next attempt. None if there was none."""


class ReportedCall(Event, kw_only=True, tag="provider/reported"):
    """The endpoint's own counts for a call. The bill is in `model/call`."""

    purpose: Purpose
    call: int
    model: str
    usage: Usage
    cache_known: bool
    """False if the endpoint did not say how much it read from its cache."""
    cost: Cost | None


class Probe(Event, kw_only=True, tag="probe/answer"):
    """One planted fact's question, asked after the conversation. Not part of the bill."""

    fact: int
    context: Literal["compacted", "full"]
    correct: bool | None
    """None if the question could not be put: the call failed, or the context did not fit."""
    cost: Cost | None
    scored: Literal["kept", "stale", "lost"] | None = None
    """What the scorer says of the fact in that context. Format version 1 lacks it."""


Source = Literal["system", "user", "assistant", "tool", "unstated"]


class FactTally(Struct):
    """Facts that are neither kept nor stale are lost."""

    total: int = 0
    kept: int = 0
    stale: int = 0


class UseTally(Struct):
    needed: int = 0
    lost: int = 0


class LostText(Struct, frozen=True):
    """Of format version 1 only. Reports show it only with `showText=true`."""

    names: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()


LossKind = Literal["request", "to-do", "fact", "line", "name"]
Ranges = tuple[tuple[int, int], ...]
"""Of positions in the recording, each from its first to just past its last."""


class Loss(Struct, frozen=True, array_like=True, gc=False):
    """Where the recording has something that was lost."""

    kind: LossKind
    message: int
    start: int = 0
    """A line's or name's offset in the message's plain text; a to-do's or fact's place in its list."""
    length: int = 0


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
    text: LostText | None = None
    losses: tuple[Loss, ...] = ()
    """The requests, to-dos and facts. A line or name is lost only at the call that misses it."""
    removed: Ranges | None = None
    """The messages that it took out or rewrote. Format version 1 lacks it."""
    written: str | None = None
    """The start of a digest of the messages that it wrote, by which a second replay is checked."""
    kept: Ranges | None = None
    """Those that are left word for word. None for pruning, which leaves all others."""
    requests: UseTally | None = None
    todos: UseTally | None = None
    """The latest ten typed requests and the open to-dos. None for pruning that left those words alone."""


class RetentionMiss(Event, kw_only=True, tag="retention/miss"):
    """A reply used what was no longer in the context. One event for each pass to blame."""

    call: int
    compaction_id: int | None
    dropped_before_call: int
    """The `before_call` of the pass to blame."""
    names: int
    lines: int
    reread_tokens: int
    text: LostText | None = None
    losses: tuple[Loss, ...] = ()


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
    # Format version 1 lacks the rest.
    requests: UseTally | None = None
    todos: UseTally | None = None
    names_at_risk: int | None = None
    lines_at_risk: int | None = None
    """Uses of what was last shown before some pass."""
    uses_counted: bool = True
    """False for the record of a log that never lost anything, which is spared the search for its uses."""
    facts_at_risk: UseTally | None = None
    """Summed over the passes: what dropping as much text blindly would have lost, and what was lost."""


class RunEnd(Event, kw_only=True, tag="run/end"):
    status: Literal["ok", "failed"]
    final_tokens: int | None = None
    error: str | None = None
    traceback: str | None = None
