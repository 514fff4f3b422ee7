"""The files that we read and write: instances, traces, and the graphs of other tools."""
