"""Training: where batches come from, the loop, and calibration."""
