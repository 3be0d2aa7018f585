"""ttxform inside a live compile: `install`, `exec` and what carries them into worker processes."""
