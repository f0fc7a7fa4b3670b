"""The AArch64 instruction model and its calling convention, AAPCS64."""
