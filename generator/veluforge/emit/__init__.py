"""The files of a generated library. Printing decides and refuses nothing."""
