"""Files of landmarks. Each module here knows one format."""
