"""The methods of the two papers, behind `--method paper`."""
