"""What passes edit IR with: the rewriter, the pattern driver, folds and loop edits."""
