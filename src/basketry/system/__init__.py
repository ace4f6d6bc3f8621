"""Memory, threads, temporary files, file systems and progress: all that differs by platform."""
