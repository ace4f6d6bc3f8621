"""From what is wanted to the searches that give it. Start at planner.py."""
