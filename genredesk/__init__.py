"""GenreDesk: genres, with an honest confidence and its reasons, for music libraries."""
