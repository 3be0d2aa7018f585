"""The rules of the passes for Blackwell's tensor memory. Kernels without it never load them."""
