"""Arguments and terminal output: one file per command, imported on use."""
