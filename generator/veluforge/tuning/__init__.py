"""The tuner: it measures a built library, and writes the record that the planner reads."""
