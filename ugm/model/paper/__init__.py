"""The published network."""
