"""The cards and files of the protocols: pure functions that render them and read them back."""
