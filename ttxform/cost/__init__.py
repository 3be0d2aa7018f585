"""What a conversion, an access or a bank conflict costs. The optimizer and `explain` share it."""
