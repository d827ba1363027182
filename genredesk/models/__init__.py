"""Members, their ensembles, calibration, training, evaluation and model files."""
