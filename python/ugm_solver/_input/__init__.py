"""Checks what users give, and converts it for the core."""
