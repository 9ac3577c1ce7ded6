"""The daemon as a process: its lock, log and socket, and the app behind them."""
