# Your own function, called at the threshold with the whole context as OpenAI-style dicts.
_target_: harness.strategies.plugins.function.Function  # the class that these keys configure
target: null  # FILE.py:NAME of NAME(messages, budget) or NAME(messages, budget, model), plain or async
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
