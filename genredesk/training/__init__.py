"""From labelled corpora to model files, and the evaluation of models."""
