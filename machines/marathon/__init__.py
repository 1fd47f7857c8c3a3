"""The marathon: agree on a card, then work through its batches until the gates pass."""
