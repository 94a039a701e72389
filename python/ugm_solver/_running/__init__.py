"""What surrounds a solve: callbacks, progress, workers and plots."""
