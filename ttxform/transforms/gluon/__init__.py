"""The passes that take a Gluon kernel, whose author chose the layouts, to final TTGIR."""
