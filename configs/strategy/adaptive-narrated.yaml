# As adaptive, with a model's short note on the work in hand, written in the background. It takes every key of adaptive.
_target_: harness.strategies.adaptive.Adaptive  # the class that these keys configure
narrativeTokens: 500  # the longest note
