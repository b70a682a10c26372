"""Finding claims and running them on workers."""
