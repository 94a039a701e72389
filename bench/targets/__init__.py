"""The solver's speed, memory and quality targets, each measured against a peer or a reference."""
