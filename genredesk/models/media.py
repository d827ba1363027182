"""The judges that each method is made of."""

from importlib import import_module

from genredesk.models.medium_model import MediumModel

# Method, then judge, then the function that builds it untrained, imported when first needed.
# A judge's model file is `<method>-<judge>.npz`.
RECIPES = {
    "best": {
        "score": "score.ensemble:score_ensemble",
        "sound": "sound.ensemble:sound_ensemble",
        "encoder": "sound.ensemble:encoder_ensemble",
        "lyrics": "lyrics.ensemble:lyrics_ensemble",
    },
    "paper": {
        "score": "baselines.score:PaperScoreModel",
        "sound": "baselines.sound:BoostedBayesNet",
        "lyrics": "baselines.lyrics:PaperLyricsModel",
    },
}
# A judge keeps silent on a piece that its better has judged.
BETTER = {"sound": "encoder"}
# The features that make it worth importing and loading a judge.
EVIDENCE = {
    "score": {"traits"},
    "sound": {"sound"},
    "encoder": {"encoder"},
    "lyrics": {"lyrics"},
}


def new_model(method: str, name: str) -> MediumModel:
    module, _, factory = RECIPES[method][name].partition(":")
    judge: MediumModel = getattr(import_module(f"genredesk.models.{module}"), factory)()
    return judge
