"""Where compiled kernels run: a GPU or the interpreter, behind one interface."""
