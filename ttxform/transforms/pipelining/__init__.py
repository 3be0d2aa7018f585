"""Software pipelining: what the passes of both vendors share, and NVIDIA's asynchronous ops."""
