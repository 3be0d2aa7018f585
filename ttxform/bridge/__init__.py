"""The only code that touches the installed Triton: its passes, its lowering and its compile hook."""
