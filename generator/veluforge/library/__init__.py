"""Stage 6: compiling, checking and keeping libraries."""
