"""What the commands share: output, questions, queries, and opening the library."""
