"""Matches keypoints between images, despite occlusion and wrong annotations."""

from .layer import MatchingLayer
from .matcher import Match, Matcher, load

__all__ = ["Match", "Matcher", "MatchingLayer", "load"]
