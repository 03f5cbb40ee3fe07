"""`Compactor` in production: beside the conversation, through failures, and with what it writes."""

import asyncio
import gc
import re
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import openai
import pytest
from agents import SMALL, assert_valid, converse, said, signed, step, summarize
from chats import Hook, lines
from loopback import Response, says, server  # noqa: F401

import harness
from harness import CompactionWarning, Compactor, ContextOverflow, HarnessError, Message

pytestmark = pytest.mark.filterwarnings("error::harness.CompactionWarning")
EAGER = {"debounce_ms": 0, "precompute_at_ratio": 0.5, "min_shadow_tokens": 0}


def history(steps, form="chat"):
    """Each step takes about 600 tokens, so nine pass the threshold of SMALL and fit its window."""
    items = said(form, "Read every file.")
    for number in range(steps):
        items += step(form, f"s{number}", [lines(f"s{number}", 600)])
    return items


def threads():
    return {thread for thread in threading.enumerate() if "process_request" not in thread.name}


def test_background_summarises_beside_a_synchronous_loop_and_leaves_no_thread():
    before, started, may_end = threads(), threading.Event(), threading.Event()
    ready, asked = threading.Event(), []

    def slow(messages, max_tokens):
        asked.append(messages)
        started.set()
        assert may_end.wait(60)
        return f"Summary {len(asked)}."

    async def noting(span, budget, context):
        text = await context.ask([*span, Message("user", "Sum up.")])
        asyncio.get_running_loop().call_soon(ready.set)
        return text

    with Compactor("background", summarize=slow, summarizer=noting, **SMALL, **EAGER) as live:
        assert live.compact(history(6)) == history(6)
        assert started.wait(60)
        assert live.compact(history(7)) == history(7)  # while the summary is still being written
        may_end.set()
        assert ready.wait(60)
        assert "Summary 1." in live.compact(history(9))[0]["content"]
    assert asked[0][:-1] == history(6)[: len(asked[0]) - 1]
    assert threads() == before


def test_a_compactor_that_is_dropped_or_left_open_ends_by_itself(tmp_path):
    before = threads()
    live = Compactor()
    live.compact(history(1))
    [thread] = threads() - before
    del live
    gc.collect()
    thread.join(60)
    assert not thread.is_alive()
    code = (
        "import sys, harness; c = harness.Compactor(model='claude-sonnet-4-6', out=sys.argv[1]);"
        "c.compact([{'role': 'user', 'content': 'Hello.'}]);"
        "print([name for name in ('pandas', 'matplotlib', 'hydra', 'omegaconf') if name in sys.modules])"
    )
    root = Path(harness.__file__).parent.parent
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, cwd=root)
    assert (done.stdout, done.stderr) == ("[]\n", "") and len(list(tmp_path.glob("*/*"))) == 2


def test_an_async_summariser_runs_on_the_agents_own_loop():
    async def agent():
        async def write(messages, max_tokens):
            return "Here." if asyncio.get_running_loop() is home else "Elsewhere."

        home = asyncio.get_running_loop()
        async with Compactor("native", summarize=write, **SMALL) as live:
            return await live.acompact(history(9))

    assert asyncio.run(agent())[0]["content"].endswith("Here.")


def test_a_cancelled_call_changes_nothing():
    async def agent():
        started, answers = asyncio.Event(), iter([None, "Second try."])

        async def write(messages, max_tokens):
            started.set()
            return next(answers) or await asyncio.Future()

        async with Compactor("native", summarize=write, **SMALL) as live:
            call = asyncio.create_task(live.acompact(history(9)))
            await started.wait()
            call.cancel()
            return await live.acompact(history(9))

    assert asyncio.run(agent())[0]["content"].endswith("Second try.")


@pytest.mark.parametrize("kind", [openai.OpenAI, openai.AsyncOpenAI])
def test_a_client_is_sent_the_agents_own_prefix(server, kind):  # noqa: F811
    tools = [{"type": "function", "function": {"name": "read", "parameters": {}}}]
    client = kind(base_url=server.url, api_key="dummy", max_retries=0)
    with Compactor("native", model="tiny", client=client, tools=tools, **SMALL) as live:
        sent = live.compact(history(9))
    [body] = server.bodies
    assert sent[0]["content"].endswith("Summary number 1.")
    assert body["messages"][:-1] == history(9)[: len(body["messages"]) - 1] and len(body["messages"]) > 10
    assert (body["model"], body["tools"], body["max_tokens"]) == ("tiny", tools, 300)


def test_responses_items_are_summarised_through_the_responses_api(server):  # noqa: F811
    words = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Short."}]}
    server.script.append(
        Response(200, {"status": "completed", "output": [words]}, {"content-type": "application/json"})
    )
    client = openai.OpenAI(base_url=server.url, api_key="dummy")
    with Compactor("native", model="tiny", client=client, **SMALL) as live:
        assert live.compact(history(9, "responses"))[0]["content"].endswith("Short.")
    assert server.bodies[0]["input"][:7] == history(2, "responses")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(Response(500), "InternalServerError"), (says("Half", "length"), "cut off"), (says(" "), "blank")],
)
def test_a_failed_summary_leaves_the_history_whole_and_is_tried_again(server, reply, reason):  # noqa: F811
    server.script.append(reply)
    client = openai.OpenAI(base_url=server.url, api_key="dummy", max_retries=0)
    with Compactor("native", model="tiny", client=client, **SMALL) as live:
        with pytest.warns(CompactionWarning, match=reason):
            assert live.compact(history(9)) == history(9)
        assert len(live.compact(history(9))) < 10


def test_a_strategy_that_raises_halfway_or_breaks_a_guard_changes_nothing():
    async def raises(context):
        context.replace(0, 3, [Message("user", "Gone.")])
        raise KeyError("oops")

    async def orphans(context):
        context.replace(0, 2, [])

    for hook, reason in ((raises, "KeyError: 'oops'"), (orphans, "lost its call")):
        with Compactor(Hook(hook)) as live, pytest.warns(CompactionWarning, match=reason):
            assert live.compact(history(3)) == history(3)


def test_a_plug_in_function_gets_its_model():
    def compact(messages, budget, model):
        return [{"role": "system", "content": model(messages)}, *messages[-2:]]

    with Compactor(compact, summarize=summarize, **SMALL) as live:
        sent = live.compact(history(9))
    assert sent == [{"role": "user", "content": summarize(history(9), 0)}, *history(9)[-2:]]


def test_a_request_that_cannot_fit_is_an_error_after_which_work_goes_on():
    with Compactor("adaptive", **SMALL) as live:
        with pytest.raises(ContextOverflow, match=r"window of 6,000. Its largest message takes \d"):
            live.compact(said("chat", lines("huge", 9000)))
        assert live.compact(history(2)) == history(2)


@pytest.mark.parametrize(
    "usage",
    [
        4500,
        {"prompt_tokens": 4500, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4000}},
        {"input_tokens": 4500, "output_tokens": 9, "input_token_details": {"cache_read": 4000}},
        {"input_tokens": 5, "cache_read_input_tokens": 4000, "cache_creation_input_tokens": 495},
        openai.types.CompletionUsage(prompt_tokens=4500, completion_tokens=9, total_tokens=4509),
    ],
)
def test_reported_usage_corrects_the_count(usage):
    def is_compacted(usage):
        with Compactor("native", summarize=summarize, **SMALL) as live:
            live.compact(history(4))
            return live.compact(history(5), usage) != history(5)

    assert is_compacted(usage) and not is_compacted(None) and not is_compacted(4000)


def test_the_usage_of_a_compacted_request_does_not_hide_a_whole_history_that_is_restored():
    with Compactor("native", summarize=summarize, **SMALL) as live:
        assert len(live.compact(history(9), usage=1000)) < 10


def test_the_window_is_the_models_where_that_is_small():
    with Compactor("none", model="gpt-4") as live, pytest.raises(ContextOverflow, match="8,192"):
        live.compact(history(16))


@pytest.mark.parametrize(
    ("strategy", "keys", "error"),
    [
        ("native", {}, "native needs a model"),
        ("oracle", {}, "cannot run live"),
        ("adaptve", {}, "did you mean 'adaptive'"),
        ("adaptive", {"forgeting": 1}, "forgetting"),
        ("adaptive", {"retain_ratio": 0.9}, "kept tail"),
        ("adaptive", {"provider": "openai"}, "no meaning live"),
        ("native", {"summarize": lambda text: text}, "summarize.messages, max_tokens"),
    ],
)
def test_a_wrong_setting_is_an_error_at_once(strategy, keys, error):
    with pytest.raises(HarnessError, match=error):
        Compactor(strategy, **keys)


def test_bad_messages_are_named_and_harm_nothing():
    with Compactor() as live:
        assert live.compact([]) == []
        for bad, error in (
            ("Hello.", "not str"),
            ([*history(1), {"role": "robot", "content": ""}], "index 3"),
        ):
            with pytest.raises(HarnessError, match=error):
                live.compact(bad)
        assert live.compact(history(2)) == history(2)
    with pytest.raises(HarnessError, match="closed"):
        live.compact([])


def test_it_writes_only_when_asked_and_report_and_compare_open_that(cli, tmp_path, unpainted):
    for out in (None, "live"):
        with Compactor("native", model="gpt-5", summarize=summarize, out=out, **SMALL) as live:
            sizes = [len(sent) for _, sent in converse(live, "chat")]
        assert bool(list(tmp_path.glob("[!.]*"))) == bool(out)
    before = " ".join(str(call + 1) for call in range(1, 30) if sizes[call] < sizes[call - 1])
    reported = cli("report", "live")
    [row] = reported.rows
    assert (row["provider"], row["calls"], row["compacted_before_calls"]) == ("live", "30", before)
    assert float(row["cost_usd"]) > 0 and int(row["requests_total"]) > 0 and "Measured live" in reported.out
    compared = cli("compare", "workload=recorded", "workload.path=live", "strategies=[native,adaptive]")
    assert (compared.status, compared.err) == (0, "")
    assert compared.rows[0]["compacted_before_calls"].split()[0] == before.split()[0]


@pytest.mark.parametrize("chosen", ["adaptive", "background"])
def test_the_verdicts_lines_run(cli, no_charts, chosen):
    key = {"adaptive": "forgetting=0.3", "background": "debounceMs=10"}[chosen]
    out = cli("compare", f"strategies=[{chosen}]", f"strategy.{key}", "minRequestsKept=0").out
    code = textwrap.dedent(re.search(r"^ +compactor = .*?# before each call", out, re.M | re.S)[0])
    names = {"MODEL": "gpt-5", "CLIENT": openai.OpenAI(api_key="dummy"), "messages": history(1)}
    exec(code, {"harness": harness}, names)
    names["compactor"].close()
    assert names["messages"] == history(1) and key.split("=")[1] in code and "context_window=60000" in code
    assert ("install-pi strategy=adaptive strategy.forgetting=0.3" in out) == (chosen == "adaptive")


@pytest.mark.parametrize(
    "holder",
    [
        lambda text: {
            "role": "user",
            "content": [{"type": "document", "source": {"type": "text", "data": text}}],
        },
        lambda text: {"role": "assistant", "content": [{"type": "mcp_tool_result", "content": text}]},
        lambda text: {"type": "mcp_call", "id": "m", "name": "read", "arguments": "{}", "output": text},
    ],
)
def test_documents_and_a_providers_own_tools_take_room(holder):
    items = [item for n in range(9) for item in (*said("chat", f"Part {n}."), holder(lines(f"d{n}", 700)))]
    with Compactor("native", summarize=summarize, **SMALL) as live:
        assert len(live.compact([*items, *said("chat", "Go on.")])) < 9


def test_another_image_voids_the_summary():
    def describe(messages, max_tokens):
        return messages[0]["content"][1]["image_url"]["url"]

    items = [*said("chat", "Look.", image=True), *history(7)]
    with Compactor("native", summarize=describe, **SMALL) as live:
        assert live.compact(items)[0]["content"].endswith("data:,x")
        items[0]["content"][1]["image_url"]["url"] = "data:,y"
        assert live.compact(items)[0]["content"].endswith("data:,y")


def test_a_summary_request_that_is_cut_to_fit_is_valid_too():
    items, asked = said("anthropic", "Read."), []
    for number in range(14):
        items += step("anthropic", f"s{number}", [lines(f"s{number}", 900)], signed(items))
    with Compactor("native", summarize=lambda given, _: asked.append(given) or "Short.", **SMALL) as live:
        live.compact(items)
    assert "cut to fit" in str(asked[0])
    assert_valid("anthropic", asked[0])


def test_usage_over_the_window_is_the_sum_of_several_requests():
    with Compactor("adaptive", **SMALL) as live:
        live.compact(history(1))
        assert live.compact(history(2), {"input_tokens": 45_000, "output_tokens": 9}) == history(2)


def test_a_refusal_and_half_an_emoji_are_taken_and_recorded(tmp_path):
    refusal = openai.types.chat.ChatCompletionMessage(role="assistant", content=None, refusal="No.")
    items = [*said("chat", "Cut \ud83d"), refusal, *said("chat", "Why?")]
    with Compactor(out=tmp_path / "live") as live:
        assert live.compact(items) == items
    assert harness.load(next(tmp_path.glob("live/*/recording.json")))[0].messages[0].text == "Cut ?"


def test_a_client_gets_the_system_prompt_that_is_kept_apart(server):  # noqa: F811
    client = openai.OpenAI(base_url=server.url, api_key="dummy")
    with Compactor("native", model="tiny", client=client, system="Be brief.", **SMALL) as live:
        assert "Be brief." not in str(live.compact(history(9)))
    assert server.bodies[0]["messages"][:2] == [{"role": "system", "content": "Be brief."}, history(0)[0]]
