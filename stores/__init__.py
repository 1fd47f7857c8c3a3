"""Where states and the journal are kept."""
