"""The release of Veluforge."""

RELEASE = "0.2.0"
