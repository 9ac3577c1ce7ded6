"""All that runs in the terminal: the reach command and the Textual app."""
