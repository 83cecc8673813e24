"""Plumbing that every layer shares: errors, files, processes, the sandbox, pages and statistics."""
