"""Reach's two themes, and the styles that its views draw with."""

from textual.theme import Theme

DARK = Theme(
    name="reach-dark",
    primary="#7aa2d6",
    secondary="#8fbcbb",
    accent="#e0af68",
    success="#9ac27c",
    warning="#e0af68",
    error="#e8838f",
    foreground="#d5d9e2",
    background="#171a21",
    surface="#1f232d",
    panel="#2b303d",
)
LIGHT = Theme(
    name="reach-light",
    primary="#2b5fa8",
    secondary="#26726f",
    accent="#985a00",
    success="#35712a",
    warning="#985a00",
    error="#b3313f",
    foreground="#23272f",
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#dfdcd3",
    dark=False,
)

MUTED = "$foreground 65%"
FAINT = "$foreground 35%"
HEADING = "bold $primary"
KEY = "bold $accent"
GOOD = "$success"
WARNING = "$warning"
BAD = "$error"
