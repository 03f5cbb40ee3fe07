# Your own program: it reads {"messages", "budget"} as JSON and prints the new messages.
_target_: harness.strategies.plugins.command.Command  # the class that these keys configure
command: null  # the program and its arguments, run without a shell
timeoutMs: 20000  # the run fails if one call of the program takes longer
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
