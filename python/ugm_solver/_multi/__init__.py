"""Several graphs: matchings that agree around every cycle."""
