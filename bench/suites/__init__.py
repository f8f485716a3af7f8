"""The suites: each function takes the settings, and returns a report."""
