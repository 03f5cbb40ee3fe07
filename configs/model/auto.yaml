# The recording's model with its family's rules, or generic if it names none. It takes every key of generic.
name: null  # account with this model instead of the recording's
