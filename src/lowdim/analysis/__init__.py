"""A user's own data: reading, choosing scales, results and plots."""
