# What really happened in a recorded log: its own usage, compactions and stalls. Nothing is replayed.
_target_: harness.audit.as_recorded.AsRecorded  # the class that these keys configure
