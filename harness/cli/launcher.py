"""Spread jobs over processes or machines with one of Hydra's launchers. Workers write the logs themselves."""

import os
import site
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import HydraContext

from harness.errors import HarnessError
from harness.event_log import read_header
from harness.recordings.workload import Skipped
from harness.runs.logs import Logs
from harness.runs.plan import Plan
from harness.runs.runner import Outcome, Runner
from harness.runs.workers import cores, end_with

_QUIET = ("hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null")
_RAY = "hydra.launcher.ray.init"


def launch(
    plan: Plan, logs: Logs, overrides: Sequence[str], workers: int | None, advance: Callable[[str], None]
) -> list[Skipped | Path]:
    """Returns the path of each run's log, and what was skipped."""
    with ExitStack() as stack:
        stack.enter_context(_watching(logs, advance))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home = str(Path.home())
        if (name := _launcher_name(overrides)) == "ray":
            overrides = [*stack.enter_context(_ray_defaults(overrides, scratch)), *overrides]
        stack.enter_context(initialize_config_module("harness.configs", version_base=None))
        try:
            config = compose(overrides=[*_QUIET, *overrides], return_hydra_config=True)
        except HydraException as error:
            missing = name in ("joblib", "ray") and not any(distributions(name=f"hydra-{name}-launcher"))
            reason = f"the {name} launcher needs the extra: pip install '.[{name}]'"
            raise HarnessError(reason if missing else " ".join(str(error).splitlines()[:2])) from None
        config.hydra.sweep.dir = str(scratch)
        config.hydra.overrides.hydra.append(f"hydra.sweep.dir='{scratch}'")
        count = min(plan.runs, workers or max(config.hydra.launcher.get("n_jobs", 0), 0) or cores())
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(GlobalHydra.instance().config_loader(), Callbacks(config)),
            task_function=partial(_work, _balanced(plan, count), logs, {str(scratch): home}, os.getpid()),
            config=config,
        )
        returned = launcher.launch([[f"+share={number}"] for number in range(count)], initial_job_idx=0)
    outcomes = [outcome for done in returned for outcome in done.return_value]
    if stopped := next((outcome for outcome in outcomes if isinstance(outcome, HarnessError)), None):
        raise stopped
    return list(dict.fromkeys(outcomes))


def _balanced(plan: Plan, count: int) -> list[Plan]:
    """A launcher hands out its jobs once, so each gets about as much work."""
    plans, loads = [Plan([]) for _ in range(count)], [0] * count
    for share in plan.split(count):
        lightest = loads.index(min(loads))
        plans[lightest].shares.append(share)
        loads[lightest] += share.work
    return plans


def _work(
    plans: list[Plan], logs: Logs, real_home: dict[str, str], command: int, task: Any
) -> list[Skipped | Path | HarnessError]:
    if home := real_home.get(os.environ.get("HOME", "")):
        os.environ["HOME"] = home
    if os.getppid() == command:  # Ray's workers have another parent, which sees to this
        end_with(command)
    outcomes: list[Outcome] = []
    try:
        Runner(plans[task.share]).run(lambda *run: logs.run(*run)[1], outcomes.append, workers=1)
    except HarnessError as error:  # raised here, it would come with a message of Hydra's
        return [error]
    return [outcome.result for outcome in outcomes]


@contextmanager
def _watching(logs: Logs, advance: Callable[[str], None]) -> Iterator[None]:
    """A launcher says nothing until all is done, so progress is read off the folder."""

    def watch() -> None:
        seen: set[Path] = set()
        while not done.wait(0.5):
            for path in set(logs.paths()) - seen:
                seen.add(path)
                with suppress(OSError):  # a worker may just have replaced it
                    advance(read_header(path).recording)

    done = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _launcher_name(overrides: Sequence[str]) -> str:
    chosen = [word.partition("=")[2] for word in overrides if word.lstrip("+").startswith("hydra/launcher=")]
    return chosen[-1] if chosen else "basic"


@contextmanager
def _ray_defaults(overrides: Sequence[str], scratch: Path) -> Iterator[list[str]]:
    """Unless the user names a cluster: an instance on loopback that talks to nobody."""
    if "RAY_ADDRESS" in os.environ or any(f"{_RAY}.address=" in word for word in overrides):
        yield [f"++{_RAY}.object_store_memory=null"]  # the launcher's default is refused by a running cluster
        return
    # Even with usage statistics off, Ray asks the clouds' metadata services where it runs, unless it
    # finds this file in the home folder. Workers get their real home back.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    private = {
        "HOME": str(scratch),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps every port on loopback
    }
    before = dict(os.environ)
    os.environ.update(private)
    try:
        yield [f"{_RAY}.address=local", f"++{_RAY}.include_dashboard=false", f"++{_RAY}.logging_level=error"]
    finally:
        os.environ.clear()
        os.environ.update(before)
