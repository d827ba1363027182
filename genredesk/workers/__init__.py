"""Worker processes, the tasks that they run, and progress reports."""
