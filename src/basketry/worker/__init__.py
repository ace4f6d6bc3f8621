"""The program that Hadoop's tasks run."""
