# A llama.cpp server. It takes every key of provider=openai.
_target_: harness.providers.endpoint.Endpoint  # the class that these keys configure
baseUrl: http://127.0.0.1:8080/v1  # the address before /chat/completions
model: null  # the model's name at the endpoint; must be set
apiKeyEnv: LLAMA_API_KEY  # the name of the variable that holds the key; null sends none
