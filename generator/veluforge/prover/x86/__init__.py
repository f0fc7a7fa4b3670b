"""The x86-64 instruction model and System V calling convention."""
