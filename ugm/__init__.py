"""Matches keypoints between images, despite occlusion and wrong annotations."""

from .matcher import Match, Matcher, load

__all__ = ["Match", "Matcher", "load"]
