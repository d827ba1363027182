"""Changes the genre of a recording and no other byte, safely, and can take the change back."""
