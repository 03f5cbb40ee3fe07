# An Ollama server. It takes every key of provider=openai.
_target_: harness.providers.endpoint.Endpoint  # the class that these keys configure
baseUrl: http://127.0.0.1:11434/v1  # the address before /chat/completions
model: null  # the model's name at the endpoint; must be set
apiKeyEnv: null  # the name of the variable that holds the key; null sends none
toolsAsText: true  # not every model's template takes tools
dropsOverflow: true  # it cuts long prompts silently: take a count under half of ours as an overflow
