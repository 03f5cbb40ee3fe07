"""Which strategies a comparison holds, and the overrides of each."""

from collections.abc import Sequence

from harness.config.build import keys_of
from harness.config.compose import GROUPS, Loader, strategy_name
from harness.config.library import Config, bundled_file, dotted
from harness.config.targets import load_target
from harness.errors import HarnessError, unknown

STRATEGIES = ("native", "pruner", "background", "background-pruner", "deterministic", "semantic-structured")
CONTROLS = ("none", "keep-nothing", "recent", "bag-of-words", "oracle")

Arm = tuple[str | None, Config]
"""A name, if the user gave one, and all the arm's overrides."""


def arms_for(
    overrides: Config, strategies: Sequence[str] | None, controls: bool | None, named: Config, load: Loader
) -> list[Arm]:
    """An overriding `strategy` joins with its keys. Without one, a key goes to each arm that has it."""
    own = {key: value for key, value in overrides.items() if key.partition(".")[0] == "strategy"}
    shared = {key: value for key, value in overrides.items() if key not in own}
    listed = list(dict.fromkeys(STRATEGIES if strategies is None else strategies))
    marks = [
        name
        for name in CONTROLS
        if name not in listed and (strategies is None if controls is None else controls)
    ]
    choices = {name: _choice(name) for name in listed}
    if "strategy" in own or "strategy._target_" in own:
        choices[strategy_name(own)] = own
    elif own:
        _hand_out(own, list(choices.values()), load)
    arms: list[Arm] = [(None, shared | choice) for choice in choices.values()]
    arms += [(name, shared | _own_overrides(name, keys)) for name, keys in named.items()]
    arms += [(None, shared | _choice(name)) for name in marks if name not in choices]
    if not arms:
        raise HarnessError("strategies=[] leaves nothing to compare")
    return arms


def _choice(name: str) -> Config:
    return {"strategy": "function", "strategy.target": name} if ":" in name else {"strategy": name}


def _hand_out(own: Config, choices: list[Config], load: Loader) -> None:
    classes = [load_target(load("strategy", c["strategy"]).get("_target_", ""), "strategy") for c in choices]
    known = [{f"strategy.{key}" for key in keys_of(cls)} for cls in classes]
    for key, value in own.items():
        top = ".".join(key.split(".")[:2])
        takers = [choice for choice, keys in zip(choices, known, strict=True) if top in keys]
        if not takers:
            raise unknown("key", top, set().union(*known))
        for choice in takers:
            choice[key] = value


def _own_overrides(name: str, keys: object) -> Config:
    if isinstance(keys, str):
        return _choice(keys)
    if not isinstance(keys, dict) or not {"strategy", "_target_"} & keys.keys():
        raise HarnessError(f"arms.{name} needs a strategy, as in arms.{name}.strategy=background")
    return arm_overrides(keys)


def arm_overrides(keys: Config) -> Config:
    """An arm's keys are its strategy's, unless they are top-level keys such as `thresholdRatio`."""
    root = {*bundled_file("config"), *GROUPS}
    return {key if key.partition(".")[0] in root else f"strategy.{key}": v for key, v in dotted(keys).items()}
