"""Triton's layout passes that serve every vendor."""
