"""What is slow or unsafe in a kernel, why, and on which source line. `report.explain` is the entry."""
