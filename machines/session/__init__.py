"""What every protocol stands on: sessions, questions, approvals, counting and stops."""
