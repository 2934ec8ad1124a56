"""Ratings, scores across seeds, and counts of forfeits."""
