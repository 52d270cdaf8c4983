"""Cohorts of newcomers watched by a silent expert, and the reviews that grow its next iteration."""
