"""The tool that changes a profile in reach.toml, for the web app's Permissions page."""
