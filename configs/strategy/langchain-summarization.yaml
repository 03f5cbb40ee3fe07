# LangChain's SummarizationMiddleware, with its own defaults. Needs the langchain extra.
_target_: harness.strategies.plugins.langchain.Summarization  # the class that these keys configure
keepMessages: 20  # the newest messages that stay
trimTokensToSummarize: 4000  # the model sees only this much of what is removed; null shows it all
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
