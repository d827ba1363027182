"""What people say of pieces: decisions, genres and the meanings of tags."""
