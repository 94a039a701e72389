"""The studies of the keypoint matcher: the paper's, and those that go beyond it."""
