# Keep recent and high-priority messages; fold the rest into a five-part summary.
_target_: harness.strategies.semantic.SemanticStructured  # the class that these keys configure
preset: default  # default, chat or coding; fills the keys below that are null
targetRatio: null  # share of the window to shrink to (default 0.5, chat 0.3, coding 0.5)
minPreserveMessages: null  # newest messages that stay (10, 5, 20)
mode: null  # oldOnly, aggressive, or none to shorten without a summary (oldOnly, aggressive, oldOnly)
maxEntries: null  # compressed messages in the cache (100, 200, 50)
ttlMs: null  # how long they stay valid (300000, 600000, 300000)
minSizeToCache: 100  # characters; shorter messages are not cached
stages: []  # falling targets such as [0.7,0.5,0.3], each used only if the one before is not enough
summarizer: rules  # rules or model
weights:  # a message's priority is their sum, clamped to 0..1; high from 0.7
  decision: 0.20  # states a decision
  error: 0.15  # mentions an error
  toolUse: 0.15  # is a tool call or result
  code: 0.10  # holds code
  keyword: 0.10  # has a word such as "must" or "important"
  user: 0.10  # was typed by the user
  recency: 0.10  # times the position, from 0 (oldest) to 1 (newest)
  length: 0.05  # times min(characters / 100, 1)
  entity: 0.02  # for each path or quoted name
  maxEntities: 0.05  # the most that entities add
auto: true  # false acts only on overflow
maxOverflowRetries: 1  # attempts to shrink a request that is over the window
