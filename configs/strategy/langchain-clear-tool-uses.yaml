# LangChain's ClearToolUsesEdit, with its own defaults. Needs the langchain extra.
_target_: harness.strategies.plugins.langchain.ClearToolUses  # the class that these keys configure
keep: 3  # the newest tool results that stay
clearToolInputs: false  # also empty the arguments of their calls
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
