# LangChain's trim_messages, with its own defaults and the threshold as its limit. Needs the langchain extra.
_target_: harness.strategies.plugins.langchain.Trim  # the class that these keys configure
startOn: null  # what the kept messages may begin with; [human,ai] never parts a result from its call
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
