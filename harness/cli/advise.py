"""The `advise` command."""

from collections import Counter

from harness.cli.audit import fix_logs
from harness.cli.console import Terminal
from harness.cli.execute import progress
from harness.cli.invocation import Invocation
from harness.errors import HarnessError
from harness.recordings.workload import Skipped
from harness.report.grid import say
from harness.runs.command_line import written
from harness.runs.folder import claim_folder, release_if_unused
from harness.runs.plan import Plan
from harness.runs.runner import Died, Outcome, Runner
from harness.units import count, named, printable


def advise(invocation: Invocation, paths: list[str]) -> int:
    """Say what to set in the agents that wrote these logs, and what that would save.

    It replays the logs of Claude Code, Codex and pi under their real settings, and changes no file of yours.
    With no PATH it reads the folders where agents usually keep their logs.

    examples:
      python -m harness advise workload.since=30d
      python -m harness advise ~/.codex/sessions waitUsdPerHour=60
    """
    # Slow to import.
    from harness.analysis.advice import advice_from
    from harness.analysis.what_if import Trier, WhatIf, profile_of
    from harness.report.advice import card_for, notes_on_advice
    from harness.report.advice_output import print_advice, write_advice

    fix_logs(invocation, paths, "own")
    [today], options, errors = invocation.jobs, invocation.options, Terminal(stderr=True)
    if today.endpoint:
        raise HarnessError("advise tries too many settings for a real model: check its advice with compare")
    plan = Plan.of([today], options.workers)
    for place in plan.found_in:
        say(errors, printable(f"Reading {place}"))
    agents = {share: getattr(share.source, "agent", None) for share in plan.shares}
    others = Counter(agent or "unknown" for agent in agents.values() if not profile_of(agent))
    plan.shares = [share for share, agent in agents.items() if profile_of(agent)]
    if not plan.shares:
        raise HarnessError(
            "advise knows the settings of Claude Code, Codex and pi, and found no log of theirs"
        )

    results: list[object] = [*plan.skipped]
    folder = claim_folder(options.out, invocation.line)
    try:
        with progress(errors, plan) as advance:

            def take(outcome: Outcome) -> None:
                results.append(outcome.result)
                advance(outcome.recording)

            Runner(plan).run(Trier(), take, plan.workers(options.workers))
        logs = [one for one in results if isinstance(one, WhatIf)]
        advice = advice_from(logs, options)
        given = invocation.overrides.items()
        keys = [
            f"{key}={written(value)}"
            for key, value in given
            if key not in ("strategy", "workload.agent") and value != []
        ]
        cards = [card_for(one, keys) for one in advice]
        notes = [*notes_on_advice(options.wait_usd_per_hour), *_left_out(others, results)]
        print_advice(cards, notes, Terminal())
        say(Terminal(), f"Page: {write_advice(advice, cards, notes, folder)}")
    finally:
        release_if_unused(folder)
    return int(any(isinstance(one, Died) for one in results))


def _left_out(others: Counter[str], results: list[object]) -> list[str]:
    notes = [printable(one.reason) for one in results if isinstance(one, Died)]
    if others:
        logs = ", ".join(f"{agent} ({count(number, 'log')})" for agent, number in others.most_common())
        notes.append(f"No advice, since we have not modelled their settings: {logs}.")
    if faulty := [one.name for one in results if isinstance(one, Skipped) and one.is_fault]:
        notes.append(printable(f"Could not be read, and audit says why: {named(faulty)}."))
    return notes
