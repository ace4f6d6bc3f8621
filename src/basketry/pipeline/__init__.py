"""Sequences a job for the API, the command and the stand-ins alike. Start at jobs.py."""
