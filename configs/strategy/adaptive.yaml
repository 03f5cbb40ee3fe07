# Keep word-for-word excerpts, and drop what costs more to carry than to fetch again. It calls no model.
_target_: harness.strategies.adaptive.Adaptive  # the class that these keys configure
forgetting: 0.125  # from 0, which drops only what the threshold forces out, to 1: all that is cheaper to fetch again
tailRatio: 0.1  # the share of what is kept that stays as whole messages
statementTokens: 4000  # room for statements of values and decisions, ahead of code
narrativeTokens: 0  # the longest note that a model writes in the background on the work in hand; 0 is none
favourFiles: true  # weigh a file's lines by how the agent has used that file
compactEarly: true  # compact under the threshold once carrying the context has cost as much as dropping it would
compactWhenCold: true  # the same when the cache has expired, which makes the rewrite free
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
