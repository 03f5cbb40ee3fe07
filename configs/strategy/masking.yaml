# Replace all but the last few tool results with a placeholder.
_target_: harness.strategies.masking.Masking  # the class that these keys configure
keepResults: 3  # the newest tool results that stay whole
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
