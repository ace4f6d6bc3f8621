"""Memory, threads, files, the console and progress: all that differs by platform."""
