"""What goes to an endpoint, and how its counts are read."""

import json
import random
from itertools import pairwise

import loopback
import pytest
from loopback import SMALL, says

from harness import Message, ToolCall
from harness.billing.models import Speed
from harness.providers.base import Request
from harness.providers.endpoint import Endpoint
from harness.providers.request_body import request_body
from harness.tokens import Tokenizer

server = loopback.server

BOTH = {"prompt_tokens": 100, "completion_tokens": 5}


def body_of(messages, tools=(), salt="", **settings):
    request = Request(tuple(messages), tools, 50, Tokenizer(), Speed(), 0)
    return request_body(request, Endpoint(model="tiny", **settings), salt)


def damaged_history(seed):
    """Repeated ids, lost and late results, free-text arguments, blanks, thinking and half an emoji."""
    dice = random.Random(seed)
    for number in range(dice.randrange(12)):
        role = dice.choice(["system", "user", "assistant", "assistant", "tool", "tool"])
        calls = tuple(
            ToolCall(
                dice.choice(["a", "b|1", ""]), dice.choice(["read", "mcp.get"]), dice.choice(["{}", "ls", ""])
            )
            for _ in range(dice.randrange(3) * (role == "assistant"))
        )
        answers = dice.choice(["a", "b|1", ""]) if role == "tool" else None
        yield Message(
            role, dice.choice(["", " ", "\ud83d", f"<{number}>"]), calls, answers, thinking="private"
        )


@pytest.mark.parametrize("as_text", [False, True])
def test_any_history_becomes_a_valid_request_with_all_its_text(as_text):
    for seed in range(300):
        history = list(damaged_history(seed))
        chats = body_of(history, tools_as_text=as_text)["messages"]
        wire = json.dumps(chats, ensure_ascii=False).encode().decode()
        assert "private" not in wire and all(wire.count(m.text) == 1 for m in history if "<" in m.text)
        turns = chats[chats[0]["role"] == "system" :]
        assert turns[0]["role"] == "user" and turns[-1]["role"] != "assistant"
        awaited, ids = [], []
        for chat in turns:
            assert chat.get("tool_call_id") == (awaited.pop(0) if awaited else None)
            assert chat["role"] != "system" and (chat.get("tool_calls") or chat["content"].strip())
            for call in chat.get("tool_calls", ()):
                assert isinstance(json.loads(call["function"]["arguments"]), dict)
                assert call["function"]["name"].isidentifier() and call["id"] not in ids
                awaited.append(call["id"])
                ids.append(call["id"])
        assert not awaited
        assert not as_text or (not ids and all(a["role"] != b["role"] for a, b in pairwise(turns)))


def test_the_salt_leads_both_tools_and_messages():
    tools = ({"type": "function", "function": {"name": "read", "description": "Reads."}},)
    body = body_of([Message("user", "Hello")], tools, "[salt]")
    assert body["messages"][0] == {"role": "system", "content": "[salt]"}
    assert body["tools"][0]["function"]["description"] == "[salt] Reads." and body["tool_choice"] == "none"


def test_the_cap_has_the_name_that_the_endpoint_takes():
    assert body_of([])["max_completion_tokens"] == 50
    assert body_of([], base_url="http://127.0.0.1/v1")["max_tokens"] == 50
    assert body_of([], cap_parameter="max_tokens")["max_tokens"] == 50


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"usage": BOTH | {"prompt_tokens_details": {"cached_tokens": 64}}}, ["100", "64", "5"]),
        ({"usage": BOTH | {"prompt_cache_hit_tokens": 64}}, ["100", "64", "5"]),
        ({"usage": BOTH, "timings": {"cache_n": 0}}, ["100", "0", "5"]),
        ({"usage": BOTH | {"total_tokens": 130, "prompt_tokens_details": None}}, ["100", "", "30"]),
        ({"usage": None}, ["", "", ""]),
    ],
    ids=["openai", "deepseek", "llama.cpp", "gemini", "silent"],
)
def test_each_vendors_counts_are_read_and_a_missing_one_stays_unknown(cli, server, fields, expected):
    server.script.append(says("A summary.", **fields))
    (row,) = cli("run", *server.keys, *SMALL).rows
    assert [row[f"reported_{name}_tokens"] for name in ("prompt", "cache_read", "output")] == expected
    assert row["compactions"] == "1"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("model=null", "provider.model"),
        ("baseUrl=localhost:80", "must look like"),
        ("extraBody.stream=true", "stream"),
    ],
)
def test_bad_settings_are_named(cli, server, setting, cause):
    outcome = cli("run", *server.keys, f"provider.{setting}")
    assert outcome.status == 2 and cause in outcome.err


def test_nothing_is_sent_over_https_without_the_key(cli, server):
    outcome = cli("run", *server.keys, *SMALL, f"provider.baseUrl={server.url.replace('http', 'https')}")
    assert outcome.status == 2 and "OPENAI_API_KEY is not set" in outcome.err
