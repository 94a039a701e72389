"""Files: pictures in, and safe writing out."""
