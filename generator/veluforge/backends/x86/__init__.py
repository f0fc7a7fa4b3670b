"""x86-64 with BMI2 and ADX."""
