"""Reference marks for retention, with the trigger and cut of `native` and no model."""
