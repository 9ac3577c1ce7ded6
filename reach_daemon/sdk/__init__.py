"""Reach's public Python API."""

from reach_daemon.sdk.client import Client
from reach_daemon.sdk.tools import Context, Preview, ToolError, tool

__all__ = ["Client", "Context", "Preview", "ToolError", "tool"]
