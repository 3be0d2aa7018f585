"""What is particular to AMD in software pipelining: its two schedules, and its rings in LDS."""
