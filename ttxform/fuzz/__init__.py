"""Random valid kernels, to be run through the pipelines: `python -m ttxform.fuzz --help`."""
