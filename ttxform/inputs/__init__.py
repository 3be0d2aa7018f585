"""The forms in which users hold IR: files, cache and dump folders, and logs."""
