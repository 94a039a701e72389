"""Users' files of molecules, networks and points."""
