"""One configuration, checked and ready to run on any recording."""

import copy
import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from harness.audit.as_recorded import AsRecorded
from harness.billing.account import Account
from harness.billing.models import choose_model
from harness.config.build import build, build_as, camel
from harness.config.compose import GROUPS, Loader, compose, strategy_name
from harness.config.library import Config, bundled
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.events import FORMAT_VERSION, Header
from harness.limits import Limits, SharedKeys
from harness.meters import METERS, MeterName
from harness.providers.base import Provider
from harness.recording import Recording, Workload
from harness.replay_loop import Setup, run_replay
from harness.strategy import Control, Strategy
from harness.tokens import Tokenizer, check_encoding


@dataclass(frozen=True, kw_only=True)
class Settings(SharedKeys):
    """The top level of a config. The groups are only named here: each run builds its own."""

    strategy: Any
    workload: Any
    provider: Any
    model: Any
    summary_model: Any
    meter: MeterName
    encoding: str


@dataclass
class Job:
    name: str
    config: Config
    number: int = 0
    swept: Config = field(default_factory=dict)
    matched: bool = False
    """Part of a comparison, in which no preset may move the shared threshold."""
    instance: Strategy | None = None
    """From the Python API, in place of the config's strategy."""

    @classmethod
    def of(cls, overrides: Config, name: str | None = None, load: Loader = bundled, **fields: Any) -> "Job":
        """Raises HarnessError for anything that is wrong with the settings."""
        job = cls(strategy_name(overrides), compose(overrides, load), **fields)
        label = job.strategy().label
        job.name = name or label or job.name
        job.workload()
        job.provider()
        job.accounts([])
        check_encoding(job.settings.encoding)
        return job

    def __post_init__(self) -> None:
        self.settings = build_as(Settings, self.config | dict.fromkeys(GROUPS))

    def strategy(self) -> Strategy:
        strategy = copy.deepcopy(self.instance) or build(self.config["strategy"], "strategy")
        if not isinstance(strategy, Strategy):
            raise HarnessError(f"{type(strategy).__name__} must be a subclass of harness.Strategy")
        return strategy

    def workload(self) -> Workload:
        workload: Workload = build(self.config["workload"], "workload")
        return workload

    def provider(self) -> Provider:
        provider: Provider = build(self.config["provider"], "provider")
        return provider

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.settings.encoding)

    def accounts(self, recorded: list[str]) -> tuple[dict[str | None, Account], Account | None]:
        """An account for each model that the recording names, and one for a separate summariser."""
        first = recorded[0] if recorded else None
        by_name: dict[str, Account] = {}
        accounts = {}
        for name in [None, *recorded]:
            model = choose_model(self.config["model"], name or first)
            accounts[name] = by_name.get(model.name) or by_name.setdefault(model.name, Account(model))
        if (summary := self.config["summaryModel"]) is None:
            return accounts, None
        return accounts, Account(choose_model(summary, accounts[None].model.name, "summaryModel"))

    def limits(self, recording: Recording, strategy: Strategy) -> Limits:
        preset = SharedKeys() if self.matched else strategy.preferred_keys()
        return self.settings.over(preset.over(recording.defaults)).limits()

    def run_id(self, recording: Recording) -> str:
        identity = [self.name, self.config, self.matched, recording.name, recording.digest]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]

    def run(self, recording: Recording) -> EventLog:
        strategy = self.strategy()
        limits = self.limits(recording, strategy)
        setup = Setup(limits, METERS[self.settings.meter], self.provider(), *self.accounts(recording.models))
        header = self._header(recording, strategy, setup)
        if isinstance(strategy, AsRecorded):
            return strategy.audit(recording, header, setup)
        return EventLog(header, run_replay(recording, strategy, setup))

    def _header(self, recording: Recording, strategy: Strategy, setup: Setup) -> Header:
        limits, notes = setup.limits, list(recording.notes)
        accounts = filter(None, [*setup.accounts.values(), setup.summary_account])
        prices = {
            account.model.name: [{camel(k): v for k, v in asdict(tier).items()} for tier in account.prices]
            or None
            for account in accounts
        }
        wanted = strategy.preferred_keys().threshold_ratio
        if wanted and (self.matched or self.settings.threshold_ratio not in (None, wanted)):
            notes.append(
                f"{self.name}: the shared threshold wins over its preset's thresholdRatio of {wanted}"
            )
        return Header(
            version=FORMAT_VERSION,
            run_id=self.run_id(recording),
            job=self.number,
            strategy=self.name,
            recording=recording.name,
            recording_digest=recording.digest,
            config=self.config,
            swept=self.swept,
            window=limits.window,
            threshold=limits.threshold,
            retain=limits.retain,
            max_tokens=limits.max_tokens,
            watermark=strategy.watermark(limits),
            prices=prices,
            provider=setup.provider.name,
            control=isinstance(strategy, Control),
            notes=tuple(notes),
        )
