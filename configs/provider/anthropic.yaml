# Anthropic's OpenAI-compatible endpoint, which has no prompt cache. It takes every key of provider=openai.
_target_: harness.providers.endpoint.Endpoint  # the class that these keys configure
baseUrl: https://api.anthropic.com/v1  # the address before /chat/completions
model: null  # the model's name at the endpoint; must be set
apiKeyEnv: ANTHROPIC_API_KEY  # the name of the variable that holds the key; null sends none
toolsAsText: true  # many logs have tool calls and not their definitions
