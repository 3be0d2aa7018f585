"""Choosing how buffers lie in AMD's shared memory, the LDS."""
