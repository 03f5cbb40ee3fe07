# Gemini's OpenAI-compatible endpoint. It takes every key of provider=openai.
_target_: harness.providers.endpoint.Endpoint  # the class that these keys configure
baseUrl: https://generativelanguage.googleapis.com/v1beta/openai  # the address before /chat/completions
model: null  # the model's name at the endpoint; must be set
apiKeyEnv: GEMINI_API_KEY  # the name of the variable that holds the key; null sends none
toolsAsText: true  # it refuses tool calls without its own signatures
