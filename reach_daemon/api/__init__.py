"""HTTP and server-sent events on the Unix socket."""
