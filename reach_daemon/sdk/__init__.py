"""Reach's public Python API."""

from reach_daemon.sdk.client import Client

__all__ = ["Client"]
