# Shorten long tool results at the threshold; summarise only if that is not enough.
_target_: harness.strategies.native.Native  # the class that these keys configure
pruner: true  # shorten long tool results at the threshold, before any summary
thresholdChars: 8192  # the pruner shortens results longer than this
headChars: 4096  # characters kept from a result's start
tailChars: 1024  # characters kept from a result's end
summarizer: model  # model, rules, structured, or your own FILE.py:NAME
compactionRetries: 1  # further summaries while the threshold is still reached
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
