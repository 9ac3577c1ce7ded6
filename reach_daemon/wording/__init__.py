"""The wording and the rules of display that the terminal app and the web pages share."""
