"""The default network, which locates every universe node in the picture."""
