"""Ask a model for each planted fact, from the compacted context and from the whole conversation."""

from collections.abc import Iterator, Sequence
from typing import Literal

from harness.billing.models import Speed
from harness.core.messages import Message
from harness.events import Probe
from harness.providers.base import Provider, Request
from harness.recordings.recording import Fact, Recording
from harness.retention.indexes import indexes
from harness.retention.words import read_words

_INSTRUCTION = (
    "Pause the task and call no tool. Answer from the conversation above with the present value alone, "
    "exactly as it is written there, or with UNKNOWN.\n\n"
)
_SPARE_WORDS = 12


def probe(
    recording: Recording, compacted: Sequence[Message], provider: Provider, max_tokens: int
) -> Iterator[Probe]:
    yield from _ask_all(recording, "compacted", compacted, provider, max_tokens)
    yield from _ask_all(recording, "full", recording.messages, provider, max_tokens)


def is_correct(answer: str, fact: Fact) -> bool:
    """It gives the value and no earlier one, and is too short to be a list of guesses."""
    said, value = _spaced(answer), _spaced(fact.value)
    if not value.strip():  # a value of signs alone
        return answer.strip() == fact.value.strip()
    rest = said.replace(value, " ")
    stale = any(earlier.strip() and earlier in rest for earlier in map(_spaced, fact.supersedes))
    brief = len(rest.split()) <= len(read_words(_question(fact))) + _SPARE_WORDS
    return value in said and brief and not stale


def _ask_all(
    recording: Recording,
    context: Literal["compacted", "full"],
    messages: Sequence[Message],
    provider: Provider,
    max_tokens: int,
) -> Iterator[Probe]:
    """One call a question, so that no answer hints at another; all but the first can read the cache."""
    states = indexes(recording).key.judge(messages)
    tokenizer, unseen = recording.tokenizer, sum(message.tokens for message in messages)
    for number, fact in enumerate(recording.facts):
        question = Message("user", _INSTRUCTION + _question(fact)).sized(tokenizer)
        fresh, unseen = unseen + question.tokens, 0
        reply = provider.complete(
            Request((*messages, question), recording.tools, max_tokens, tokenizer, Speed(), fresh, "probe")
        )
        # A model that spent its whole cap on reasoning has not said that it forgot.
        answered = reply.finish == "stop" or (reply.finish == "length" and reply.text.strip())
        correct = is_correct(reply.text, fact) if answered else None
        cost = reply.reported.cost if reply.reported else None
        yield Probe(
            fact=number, context=context, correct=correct, cost=cost, scored=states.get(number, "lost")
        )
        if reply.gave_up:  # the others would fare no better
            for skipped in range(number + 1, len(recording.facts)):
                yield Probe(fact=skipped, context=context, correct=None, cost=None)
            return


def _question(fact: Fact) -> str:
    return fact.question or f"What is the value of this: {fact.subject}?"


def _spaced(text: str) -> str:
    return f" {' '.join(word.text for word in read_words(text))} "
