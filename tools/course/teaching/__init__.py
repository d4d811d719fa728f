"""The instructor's commands: handout, grade, gradescope and new."""
