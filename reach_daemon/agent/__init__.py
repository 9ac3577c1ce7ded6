"""Chat: the loop, the calling styles, the context budget and memory."""
