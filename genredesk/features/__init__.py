"""What is heard in a piece, as arrays that the models judge and the library stores."""
