"""Places a class's keypoints in a picture, in whatever pose it shows the object."""
