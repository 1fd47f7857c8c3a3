"""The protocols, as pure state machines."""
