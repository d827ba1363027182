"""Review by the handful: an album or artist on a card, or a page of them with one guess."""
