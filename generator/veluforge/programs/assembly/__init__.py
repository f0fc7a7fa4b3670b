"""What the x86-64 and AArch64 kernels share: constants, the choice of algorithms, and the file's outline."""
