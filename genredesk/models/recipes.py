"""The judges that each method is made of."""

from importlib import import_module

from genredesk.models.judge import Judge

# Method, then judge, then the function that builds it untrained, imported when first needed.
# A judge's model file is `<method>-<judge>.npz`.
RECIPES = {
    "best": {
        "score": "score.ensemble:score_ensemble",
    },
    "paper": {
        "score": "score.paper:PaperJudge",
    },
}
# A judge keeps silent on a piece that its better has judged.
BETTER = {"sound": "encoder"}
# The features that make it worth importing and loading a judge.
EVIDENCE = {
    "score": {"traits"},
}


def new_judge(method: str, name: str) -> Judge:
    module, _, factory = RECIPES[method][name].partition(":")
    judge: Judge = getattr(import_module(f"genredesk.models.{module}"), factory)()
    return judge
