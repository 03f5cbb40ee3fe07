# OpenAI before GPT-5.6.
name: gpt-5.4  # the model whose list prices apply
matches: 'gpt-(4|5(?!\.[6-9]))|^o[134]'  # recorded model names that get these rules, as a regular expression
cache:  # what the provider's prompt cache does
  hits: prefix  # prefix (any shared start), breakpoint (only where a request ended) or none
  blockTokens: 128  # hits are rounded down to a multiple of this
  minTokens: 1024  # shorter prefixes are not cached
  ttlSeconds: 1800  # lifetime since the start of the last use; null is for ever
  lookback: null  # how many messages back a breakpoint is found; null is any
  billsWrites: false  # new prompt tokens are billed at the cacheWrite price
  cachesOutput: false  # the reply is cached too
  writeDelaySeconds: 0  # from the start of the response until a write can be read
prices:  # USD per million tokens; null takes the list price from genai-prices
  input: null  # uncached prompt tokens
  cacheRead: null  # prompt tokens read from the cache
  cacheWrite: null  # prompt tokens written to the cache, where billsWrites is true
  output: null  # generated tokens
speed:  # the latency of a simulated summary call
  baseSeconds: 1.0  # before any work
  inputTokensPerSecond: 10000  # reading uncached input
  outputTokensPerSecond: 43  # writing
