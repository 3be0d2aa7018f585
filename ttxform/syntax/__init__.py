"""IR text: the reader, the writer and the verifier that stands between them and the passes."""
