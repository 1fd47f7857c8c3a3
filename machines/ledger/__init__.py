"""The ledger of open items: records in the store, and a JSON file that people and other tools may edit."""
