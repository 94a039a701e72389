"""Problem files: their formats, compression and safe writing."""
