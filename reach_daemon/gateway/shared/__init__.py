"""What several gateways share through Redis. It needs an extra, and is imported only if [shared] is set."""
