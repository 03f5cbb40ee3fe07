"""Our own recording format: OpenAI chat messages, plus optional keys for all else that affects a replay."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from harness.core.limits import SharedKeys
from harness.core.messages import Message
from harness.errors import HarnessError, unknown
from harness.events import SidePurpose, Usage
from harness.files import write_whole
from harness.formats.blocks import Item
from harness.formats.decode import decode
from harness.formats.encode import to_chat
from harness.recordings.recording import (
    Fact,
    Planted,
    Provenance,
    RecordedCall,
    RecordedChange,
    Recording,
    SideCall,
)
from harness.tokens import Tokenizer
from harness.units import camel

FORMAT_VERSION = 2
MAX_TOKENS = 10**10

_Tokens = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]


class _Marks(Struct, rename="camel", omit_defaults=True):
    """The fields of a message that OpenAI's form has no place for."""

    time: Annotated[float, Meta(ge=-1e11, le=1e11)] | None = None
    is_error: bool = False
    injected: bool = False
    checkpoint: bool = False
    thinking: str = ""
    hidden_tokens: _Tokens = 0


class _Call(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    model: str | None = None
    input: _Tokens = 0
    cache_read: _Tokens = 0
    cache_write: _Tokens = 0
    output: _Tokens = 0
    hour_cache_write: _Tokens = 0
    id: str | None = None
    inherited: bool = False


class _Entry(_Marks):
    call: _Call | None = None


class _SideCall(_Call, kw_only=True):
    purpose: SidePurpose


class _Change(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    kind: Literal["compaction", "pruning"]
    position: _Tokens
    context: list[_Tokens | Item] | None = None
    stall_seconds: Annotated[float, Meta(ge=0, le=1e11)] | None = None
    stall_estimated: bool = False
    call: _Call | None = None
    committed: bool = True
    manual: bool = False
    replies: Annotated[int, Meta(ge=1)] = 1


class _Provenance(Struct, omit_defaults=True, forbid_unknown_fields=True):
    agent: str | None = None
    version: str | None = None
    project: str | None = None
    started: Annotated[float, Meta(ge=0, le=1e11)] | None = None
    session: str | None = None
    parent: str | None = None
    family: str | None = None


class _File(Struct, rename="camel", omit_defaults=True, kw_only=True):
    version: int | None = None
    defaults: dict[str, Any] = {}
    prefix_tokens: _Tokens | None = None
    token_ratio: Annotated[float, Meta(ge=0.1, le=10)] = 1.0
    notes: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    planted: Planted | None = None
    tools: tuple[dict[str, Any], ...] = ()
    reinject: Item | None = None
    provenance: _Provenance | None = None
    side_calls: tuple[_SideCall, ...] = ()
    changes: tuple[_Change, ...] = ()
    messages: list[Item]


def save(recording: Recording, path: Path | str) -> None:
    """Write a prepared recording to a new file, from which it replays as it does now."""
    defaults = asdict(recording.defaults).items()
    known = msgspec.convert(recording.provenance, _Provenance, from_attributes=True)
    file = _File(
        version=FORMAT_VERSION,
        defaults={camel(key): value for key, value in defaults if value is not None},
        prefix_tokens=recording.prefix_tokens or None,
        token_ratio=recording.tokenizer.ratio,
        notes=recording.notes,
        facts=recording.facts,
        planted=recording.planted,
        tools=recording.tools,
        reinject=_entry(recording.reinject, None) if recording.reinject else None,
        provenance=None if known == _Provenance() else known,
        side_calls=tuple(_SideCall(purpose=one.purpose, **_counts(one.call)) for one in recording.side_calls),
        changes=tuple(map(_saved_change, recording.changes)),
        messages=[_entry(message, recording.calls.get(at)) for at, message in enumerate(recording.messages)],
    )
    text = json.dumps(msgspec.to_builtins(file), ensure_ascii=False, indent=1)
    _create(Path(path), f"{text}\n".encode(errors="replace"))  # a tool may cut an emoji in half


def is_recording(document: Item) -> bool:
    """Whether it uses any key of ours. If not, it is a plain chat log."""
    if not isinstance(messages := document.get("messages"), list):
        return False
    marks = set(_Entry.__struct_encode_fields__) - {"time", "thinking"}  # other logs have these two
    return (
        (isinstance(document.get("version"), int) and document.keys() <= set(_File.__struct_encode_fields__))
        or not document.keys().isdisjoint({"facts", "reinject", "defaults", "prefixTokens", "tokenRatio"})
        or any(isinstance(chat, dict) and not marks.isdisjoint(chat) for chat in messages)
    )


def parse(document: Item) -> Recording:
    """The recording in a decoded file, not yet named or prepared. `prefix_tokens` includes the tools."""
    if isinstance(version := document.get("version"), int) and version > FORMAT_VERSION:
        raise HarnessError(
            f"recording format {version} is newer than this release reads ({FORMAT_VERSION}): upgrade it"
        )
    file = _checked(document, _File, "the recording")
    entries = [_checked(chat, _Entry, f"message {at}") for at, chat in enumerate(file.messages, 1)]
    messages = tuple(map(_message, file.messages, entries))
    return Recording(
        name="",
        messages=messages,
        tools=file.tools,
        facts=file.facts,
        planted=_planted(file),
        reinject=_message(file.reinject, _checked(file.reinject, _Entry, "reinject"))
        if file.reinject
        else None,
        defaults=_defaults(file.defaults),
        calls={
            at: _recorded_call(entry.call)
            for at, entry in enumerate(entries)
            if entry.call and messages[at].role == "assistant"
        },
        tokenizer=Tokenizer(ratio=file.token_ratio),
        prefix_tokens=file.prefix_tokens or 0,
        notes=file.notes,
        provenance=Provenance(**structs.asdict(file.provenance or _Provenance())),
        side_calls=tuple(SideCall(one.purpose, _recorded_call(one)) for one in file.side_calls),
        changes=tuple(_recorded_change(change, len(messages)) for change in file.changes),
    )


def _create(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content, exclusive=True)
    except OSError as error:
        raise HarnessError(f"cannot save {path}: {error.strerror}") from error


def _marks(source: Message | _Entry) -> dict[str, Any]:
    return {name: getattr(source, name) for name in _Marks.__struct_fields__}


def _entry(message: Message, call: RecordedCall | None) -> Item:
    entry = _Entry(**_marks(message))
    if call:
        entry.call = _Call(**_counts(call))
    return {**to_chat(message), **msgspec.to_builtins(entry)}


def _counts(call: RecordedCall) -> dict[str, Any]:
    marks = {name: getattr(call, name) for name in ("model", "hour_cache_write", "id", "inherited")}
    return structs.asdict(call.usage or Usage()) | marks


def _saved_change(change: RecordedChange) -> _Change:
    items = change.context
    context = (
        None if items is None else [item if isinstance(item, int) else _entry(item, None) for item in items]
    )
    call = None if change.call == RecordedCall() else _Call(**_counts(change.call))
    stall = change.stall_seconds, change.stall_estimated
    return _Change(
        change.kind, change.position, context, *stall, call, change.committed, change.manual, change.replies
    )


def _recorded_change(change: _Change, messages: int) -> RecordedChange:
    kept = (item for item in change.context or () if isinstance(item, int))
    if not max(kept, default=-1) < change.position <= messages:
        raise HarnessError(f"the change at position {change.position} names a message that is not before it")
    context = tuple(
        item if isinstance(item, int) else _message(item, _checked(item, _Entry, "a change's message"))
        for item in change.context or ()
    )
    call = _recorded_call(change.call) if change.call else RecordedCall()
    fields: dict[str, Any] = {"context": None if change.context is None else context, "call": call}
    return RecordedChange(**structs.asdict(change) | fields)


def _planted(file: _File) -> Planted | None:
    if (planted := file.planted) and not (
        0 <= planted.facts <= len(file.facts) and all(0 <= at < len(file.messages) for at in planted.texts)
    ):
        raise HarnessError("planted names a fact or a message that the recording lacks")
    return planted


def _message(chat: Item, entry: _Entry) -> Message:
    match decode(chat):
        case [message]:
            return structs.replace(
                message, **_marks(entry) | {"is_error": entry.is_error or message.is_error}
            )
    raise HarnessError("a recording's messages must be in OpenAI chat form, with one for each tool result")


def _recorded_call(call: _Call) -> RecordedCall:
    usage = Usage(call.input, call.cache_read, call.cache_write, call.output)
    billed = None if usage == Usage() else usage
    return RecordedCall(billed, call.model, call.hour_cache_write, id=call.id, inherited=call.inherited)


def _defaults(given: dict[str, Any]) -> SharedKeys:
    names = {camel(name): name for name in asdict(SharedKeys())}
    for key in given.keys() - names.keys():
        raise unknown("key of defaults", key, names)
    keys: SharedKeys = _checked({names[key]: value for key, value in given.items()}, SharedKeys, "defaults")
    return keys


def _checked(value: Any, kind: type, what: str) -> Any:
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise HarnessError(f"{what} is not valid: {error}") from error
