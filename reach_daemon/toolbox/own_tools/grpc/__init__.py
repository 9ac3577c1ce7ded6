"""The person's own gRPC tools, described by reflection or by a descriptor file."""
