"""A library's own model: a layer over the bundled one, learned from what people decided."""
