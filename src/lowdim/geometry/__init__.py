"""Estimators and certificates. They see observations, never the truth."""
