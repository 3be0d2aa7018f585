"""The rewrites of `tritongpu-accelerate-matmul`, one file for each matrix instruction."""
