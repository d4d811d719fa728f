"""What ./course does: it arranges processes and files."""
