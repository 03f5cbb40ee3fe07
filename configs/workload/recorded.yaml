# Logs of real agents. The format is detected from the content.
_target_: harness.workloads.recorded.Recorded
path: null  # a file, a folder or a glob, or a list of them
minTokens: 0  # leave out conversations whose messages total fewer tokens
limit: null  # stop after this many conversations, in the order of their paths
stepSeconds: 8.0  # seconds that a call takes where the log has no times
