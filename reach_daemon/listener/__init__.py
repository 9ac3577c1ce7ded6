"""The network listener, which serves tokens and paired devices. It is imported only if the settings turn it on."""
