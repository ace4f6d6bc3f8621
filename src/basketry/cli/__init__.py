"""The command line. It parses flags, hands them to the pipeline, and prints."""
