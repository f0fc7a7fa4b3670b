"""Fiat-Crypto's output: where it is kept, how it is read, and how it is made."""
