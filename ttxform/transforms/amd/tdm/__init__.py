"""The tensor data mover of gfx1250, which copies blocks between global memory and LDS."""
