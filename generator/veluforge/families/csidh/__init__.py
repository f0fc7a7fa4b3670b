"""The csidh and csurf families."""
