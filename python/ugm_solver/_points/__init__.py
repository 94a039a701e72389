"""Point sets: a template is laid on the points and bent, and what is left becomes a problem."""
