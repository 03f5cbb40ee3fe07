# How a command runs and what it writes. None of these changes the result of a run.
out: null  # the folder for results; null makes a new one under results/runs
resume: false  # go on in out, skipping the runs that it already holds
save: null  # also write each recording to this FILE.json, or into this folder
compress: null  # write the event logs under runs/ with zstd; null does so if there are over 2,000
workers: null  # how many processes share the runs; null is one for each core, where that pays
trials: 40  # how many points a search over KEY=interval(low,high) tries
searchSeed: 0  # another seed tries other points
strategies: null  # compare: which ones; null is the five, background-pruner, adaptive and the controls
controls: null  # compare: add the reference marks; null adds them unless strategies is set
arms: {}  # compare: named arms, as arms.NAME.strategy=background arms.NAME.precomputeAtRatio=0.5
against: null  # compare: an earlier results folder; exit with 1 if stall, cost or retention got worse
margins:  # how much worse than in that folder is still accepted
  stallMs: 100  # for the worst stall, and for the total per compaction
  cost: 0.02  # as a share of the earlier cost
  retention: 0.02  # as a share of the facts, requests, names or lines

# The report that compare, sweeps and report write.
waitUsdPerHour: 15  # what an hour of waiting is worth; the verdict takes the lowest bill plus waiting
minRequestsKept: 0.65  # recommend nothing that keeps less of the latest ten requests; real summaries keep 0.74
maxRetentionLoss: null  # nor, with planted facts, what keeps this much less than the best; null is 0.05 (5 points), or what chance explains
maxStallMs: null  # nor what stalls for longer than this at once
baseline: null  # what differences are measured from; null is what runs today, else the default setting
showText: false  # show on the page what each compaction removed, wrote and lost; it then quotes the conversation
