# DeepSeek's API. It takes every key of provider=openai.
_target_: harness.providers.endpoint.Endpoint  # the class that these keys configure
baseUrl: https://api.deepseek.com  # the address before /chat/completions
model: null  # the model's name at the endpoint; must be set
apiKeyEnv: DEEPSEEK_API_KEY  # the name of the variable that holds the key; null sends none
toolsAsText: true  # its thinking mode refuses tool calls without their reasoning
