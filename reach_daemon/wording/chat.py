"""What an empty chat says."""

INVITATION = "Ask about your day, your todos or your notes."
EXAMPLES = ("What is on tomorrow?", "Move the dentist to Friday 3pm", "What do my notes say about the launch?")
NO_MODEL = "No model is set. Start a local one, such as Ollama, or name one under [model] in reach.toml."
