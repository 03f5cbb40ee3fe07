"""One configuration, checked and ready to run on any recording."""

import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from harness.billing.models import Model
from harness.core.limits import SharedKeys
from harness.core.meters import METERS, MeterName
from harness.core.strategy import Strategy
from harness.core.terms import Terms
from harness.errors import HarnessError
from harness.event_log import EventLog
from harness.events import FORMAT_VERSION, Header, Trial
from harness.providers.base import Provider
from harness.providers.endpoint import TRANSPORT_KEYS, Endpoint
from harness.providers.estimate import Estimate
from harness.providers.ledger import Ledger, process_ledger
from harness.recordings.recording import TYPICAL_SPAN_TOKENS, TYPICAL_SUMMARY_TOKENS, Recording, SummaryPace
from harness.recordings.workload import Workload
from harness.replays.as_recorded import AsRecorded
from harness.replays.control import Control
from harness.replays.failure import failure
from harness.replays.setup import Setup
from harness.replays.simulation import simulate
from harness.retention.tracker import Watch
from harness.runs import identity
from harness.runs.build import build, build_as
from harness.runs.compose import GROUPS, Loader, compose, strategy_name
from harness.runs.header import cautions, iso_time, prices_of
from harness.runs.idle import unless_idle
from harness.runs.library import Config, bundled, dotted
from harness.runs.models import UNNAMED, choose_model, recorded_model
from harness.runs.targets import in_memory, remember
from harness.tokens import Tokenizer, check_encoding
from harness.version import VERSION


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
    probes: bool
    rereads: bool


@dataclass
class Job:
    name: str
    overrides: Config
    """What the user asked for, which gives `config`."""
    config: Config
    number: int = 0
    swept: Config = field(default_factory=dict)
    matched: bool = False
    """Part of a comparison, in which no preset may move the shared threshold."""
    optional: bool = False
    """Nobody asked for it by name, and it runs only if its config has a key for some recording's agent."""
    instance: Strategy | None = None
    """From the Python API, in place of the config's strategy."""
    config_dir: str | None = None
    trial: Trial | None = None
    ledger: Ledger = field(default_factory=process_ledger)
    """Jobs with one ledger share the spending cap, also in other processes."""

    @classmethod
    def of(cls, overrides: Config, name: str | None = None, load: Loader = bundled, **fields: Any) -> "Job":
        """Raises HarnessError for anything that is wrong with the settings."""
        job = cls(strategy_name(overrides), overrides, compose(overrides, load), **fields)
        label = job._sample.label if job._sample else None
        job.name = name or label or job.name
        job.workload()
        if job.endpoint is None and job.settings.probes:
            raise HarnessError("probes=true needs a real model to answer: choose provider=openai")
        job.summary_model(job.model(None))
        check_encoding(job.settings.encoding)
        return job

    def __post_init__(self) -> None:
        self.settings = build_as(Settings, self.config | dict.fromkeys(GROUPS))
        self._models: dict[tuple[str | None, bool | None], Model] = {}
        self._files = identity.file_digests(self.config["strategy"])
        self._in_memory = in_memory(map(str, dotted(self.config["strategy"]).values()))
        self._objects = identity.object_digests([self.instance, *self._in_memory.values()])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_sample"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Another process loads the user's files itself, and is handed what has no file."""
        vars(self).update(state)
        remember(self._in_memory)

    @cached_property
    def _sample(self) -> Strategy | None:
        """Tells what is the same for each run. None for the arm that is read from the log."""
        return None if isinstance(strategy := self.strategy(), AsRecorded) else strategy

    def strategy(self) -> Strategy | AsRecorded:
        """A new one for each run."""
        strategy = copy.deepcopy(self.instance) or build(self.config["strategy"], "strategy")
        if not isinstance(strategy, Strategy | AsRecorded):
            raise HarnessError(f"{type(strategy).__name__} must be a subclass of harness.Strategy")
        return strategy

    def workload(self) -> Workload:
        if not isinstance(workload := build(self.config["workload"], "workload"), Workload):
            raise HarnessError(f"workload._target_: {type(workload).__name__} is not a workload")
        return workload

    @cached_property
    def endpoint(self) -> Endpoint | None:
        """None if no real model is called."""
        chosen = build(self.config["provider"], "provider")
        return chosen if isinstance(chosen, Endpoint) else None

    @property
    def pays(self) -> bool:
        return bool(self._sample and self.endpoint and not self.endpoint.replay_only)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.settings.encoding)

    def model(self, recorded: str | None, hour_cache: bool | None = None) -> Model:
        """What calls that a recording makes to this model are accounted for with."""
        config = self.config["model"]
        if not (self._sample or recorded or config.get("name") or config.get("prices")):
            return UNNAMED  # generic's round prices would pass for a real bill
        if (recorded, hour_cache) not in self._models:
            self._models[recorded, hour_cache] = choose_model(config, recorded, hour_cache=hour_cache)
        return self._models[recorded, hour_cache]

    def summary_model(self, agents: Model) -> Model | None:
        """None if the agent's own model writes the summaries."""
        config = self.config["summaryModel"]
        return None if config is None else choose_model(config, agents.name, "summaryModel")

    def terms(self, recording: Recording, strategy: Strategy | AsRecorded | None = None) -> Terms:
        """`strategy` is the one that will run, which may adapt itself to the recording's agent."""
        strategy = strategy or self._sample
        if isinstance(strategy, Strategy) and (
            own := strategy.own_terms(self.settings, recording.recorded_agent)
        ):
            return own
        preset = SharedKeys() if self.matched else self._preferred_keys
        return Terms(self.settings.over(preset.over(recording.defaults)).limits())

    def header(self, recording: Recording, terms: Terms) -> Header:
        limits, model_for = terms.limits, partial(self.model, hour_cache=terms.hour_cache)
        models = list(map(model_for, recording.models)) or [model_for(None)]
        summary_model, wanted = self.summary_model(models[0]), self._preferred_keys.threshold_ratio
        notes, known = [*recording.notes, *terms.notes], recording.provenance
        if overruled := bool(wanted) and (
            self.matched or self.settings.threshold_ratio not in (None, wanted)
        ):
            notes.append(
                f"{self.name}: the shared threshold wins over its preset's thresholdRatio of {wanted}"
            )
        notes += cautions(recording, limits, summary_model or models[0], self.endpoint)
        header = Header(
            version=FORMAT_VERSION,
            run_id="",
            job=self.number,
            strategy=self.name,
            recording=recording.name,
            recording_digest=recording.digest,
            agent=known.agent,
            project=known.project,
            started=iso_time(known.started) if known.started else None,
            parent=known.parent,
            prefix_tokens=recording.fixed_tokens,
            least_window=recording.fixed_tokens + recording.largest_step,
            config=self.config,
            overrides=self.overrides,
            config_dir=self.config_dir,
            matched=self.matched,
            swept=self.swept,
            trial=self.trial,
            window=limits.window,
            threshold=limits.threshold,
            retain=limits.retain,
            max_tokens=limits.max_tokens,
            watermark=self._sample.watermark(limits) if self._sample else None,
            prices=prices_of([*models, summary_model] if summary_model else models),
            provider="recorded" if not self._sample else "openai" if self.endpoint else "simulated",
            needs_model=self._sample.needs_model if self._sample else None,
            control=isinstance(self._sample, Control),
            preset_overruled=overruled,
            notes=tuple(notes),
        )
        inputs = recording.fingerprint, self.matched, header.prices, self._files, self._objects
        header.run_id = identity.digest(VERSION, identity.settings_of(header), *inputs)
        return header

    def run(
        self, recording: Recording, estimate: Estimate | None = None, watch: Watch | None = None
    ) -> EventLog:
        """With `estimate`, a dry run that notes there each call it would pay for."""
        strategy, endpoint = self.strategy(), self.endpoint
        terms = self.terms(recording, strategy)
        header, model_for = self.header(recording, terms), partial(self.model, hour_cache=terms.hour_cache)
        setup = Setup(
            terms.limits,
            METERS[terms.meter or self.settings.meter],
            self._provider(recording, estimate),
            model_for,
            recorded_model,
            self.summary_model(model_for(next(iter(recording.models), None))),
            self._summary_pace(recording),
            agent_max_tokens=endpoint.agent_max_tokens if endpoint and endpoint.send_agent_calls else None,
            probes=self.settings.probes,
            rereads=self.settings.rereads,
            watch=watch,
            seed=self.config["provider"].get("seed", 0),
        )
        if isinstance(strategy, Strategy):
            is_plain = setup.meter is METERS["exact"] and not (endpoint or recording.manual_compactions)
            accounting = repr((self.config["model"], terms.hour_cache, setup.rereads))
            acts_from = min(strategy.acts_from(terms.limits), terms.limits.window) if is_plain else 0
            replay = partial(simulate, recording, strategy, setup)
            return EventLog(header, unless_idle(recording, accounting, acts_from, replay))
        events, notes = strategy.audit(recording, setup)
        if any(self.config.get(key) for key in ("contextWindow", "thresholdRatio", "headroomTokens")):
            notes.append("as-recorded ran at the recorded agent's own trigger, not at the one that you set.")
        header.notes = tuple(dict.fromkeys([*header.notes, *notes]))
        return EventLog(header, events)

    def failed(self, recording: Recording, error: HarnessError) -> EventLog:
        """The log of a run that could not start, as when the settings do not suit the recording's window."""
        keys = replace(self.settings.over(recording.defaults), retain_tokens=0, headroom_tokens=None)
        return EventLog(self.header(recording, Terms(keys.limits())), [failure(error)])

    @property
    def _preferred_keys(self) -> SharedKeys:
        return self._sample.preferred_keys() if self._sample else SharedKeys()

    def _summary_pace(self, recording: Recording) -> SummaryPace:
        """The log's own speed holds unless the user has set one, or another model for summaries."""
        pace = recording.summary_pace
        if recording.models and not pace.tokens:  # a real agent's log, and not a generated one
            pace = pace._replace(tokens=TYPICAL_SUMMARY_TOKENS, span_tokens=TYPICAL_SPAN_TOKENS)
        has_own_speed = any(key.startswith(("model.speed", "summaryModel")) for key in self.overrides)
        return pace._replace(tokens_per_second=None) if has_own_speed else pace

    def _provider(self, recording: Recording, estimate: Estimate | None) -> Provider:
        if self.endpoint is None:
            provider: Provider = build(self.config["provider"], "provider")
            return provider
        from harness.providers.remote import Remote  # a simulated run has no use for its imports

        # Stored replies are found by these two, so their recipe is part of the store's format.
        ignored = {key for key in TRANSPORT_KEYS if f"provider.{key}" not in self.swept}
        calls = {key: value for key, value in self.config["provider"].items() if key not in ignored}
        config = self.config | {"provider": calls}
        del config["rereads"]  # what it changes is in the requests
        run = identity.digest(self.name, config, self.matched, recording.name, recording.digest, *self._files)
        # The arm has only what shapes the requests, so that other prices or more seeds cost nothing.
        shaping = {key: value for key, value in config.items() if key not in (*GROUPS[1:], "probes")}
        arm = identity.digest(self.name, shaping, self.matched, recording.digest)
        return Remote(self.endpoint, run, arm, self.ledger, estimate)
