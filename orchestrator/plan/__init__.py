"""From a matrix to cells, and from cells to a graph of jobs. Nothing here does I/O."""
