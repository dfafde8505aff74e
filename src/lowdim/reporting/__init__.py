"""Figures, tables, LaTeX macros and the claims ledger, from datasets alone."""
