"""The pages that the network listener serves to paired devices."""
