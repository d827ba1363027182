"""An ensemble whose members all judge the same view."""

from collections.abc import Sequence

from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.prediction import Vote


class OneViewEnsemble(Ensemble):
    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        """The view's vote is the answer itself, with the same confidence."""
        [view] = {member.view for member in self.members.values()}
        shares = self.combine(pieces, self.scores(pieces))
        votes = [{view: Vote(self.classes[row.argmax()], float(row.max()))} for row in shares]
        return BatchPrediction(shares, votes)
