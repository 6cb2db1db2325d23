"""The live figures of the lessons. The mechanism that they share is one folder up."""
